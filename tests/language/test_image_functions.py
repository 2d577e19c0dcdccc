import itertools

import numpy as np
import pyopencl as cl
import pytest
from array_kernels import build, launch

pytestmark = pytest.mark.kernel

Order, Type, Addressing = cl.channel_order, cl.channel_type, cl.addressing_mode


def make_image(context, order, channel_type, pixels, **options):
    """`pixels` is indexed as [z, y, x, channel], less the dimensions that the image lacks."""
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    shape = pixels.shape[-2::-1]
    return cl.Image(context, flags, cl.ImageFormat(order, channel_type), shape, hostbuf=pixels, **options)


@pytest.fixture(scope="module")
def copiers(context):
    kernels = [
        f"""kernel void copy{letter}(read_write image2d_t image, global {name}4* colours) {{
              int2 at = (int2)(get_global_id(0), 0);
              colours[at.x] = read_image{letter}(image, at);
              write_image{letter}(image, at + (int2)(0, 1), colours[at.x] * ({name})2);
            }}"""
        for letter, name in [("f", "float"), ("i", "int"), ("ui", "uint")]
    ]
    return build(context, "\n".join(kernels))


# The layout names, for red, green, blue and alpha, a channel in memory or a constant.
@pytest.mark.parametrize(
    "order, layout, channel_type, dtype, letter",
    [
        (Order.BGRA, "cbad", Type.UNORM_INT8, np.uint8, "f"),
        (Order.RA, "a00b", Type.SNORM_INT16, np.int16, "f"),
        (Order.LUMINANCE, "aaa1", Type.HALF_FLOAT, np.float16, "f"),
        (Order.RGBA, "abcd", Type.FLOAT, np.float32, "f"),
        (Order.RGBA, "abcd", Type.SIGNED_INT8, np.int8, "i"),
        (Order.RG, "ab01", Type.UNSIGNED_INT16, np.uint16, "ui"),
    ],
)
def test_formats_are_read_and_written_with_saturation(
    context, queue, copiers, order, layout, channel_type, dtype, letter
):
    channels = len(set(layout) - set("01"))
    is_whole = np.dtype(dtype).kind != "f"
    least, largest = (np.iinfo(dtype).min, np.iinfo(dtype).max) if is_whole else (-9, 9)
    pixels = np.random.default_rng(0).uniform(least + 1, largest, (2, 20, channels)).astype(dtype)
    image = make_image(context, order, channel_type, pixels)
    colours = np.zeros((20, 4), {"f": np.float32, "i": np.int32, "ui": np.uint32}[letter])
    launch(queue, getattr(copiers, f"copy{letter}"), 20, image, colours)

    row = pixels[0].astype(float)
    scaled = row / largest if is_whole and letter == "f" else row
    want = [np.full(20, int(part)) if part.isdigit() else scaled[:, "abcd".index(part)] for part in layout]
    np.testing.assert_allclose(colours.T, want, rtol=2e-7)
    cl.enqueue_copy(queue, pixels, image, origin=(0, 0), region=(20, 2))
    np.testing.assert_array_equal(pixels[1], np.clip(2 * row, least, largest) if is_whole else 2 * row)


def sample(pixels, position, addressing, is_linear):
    """The specification's filter, for normalised coordinates."""
    neighbours = []
    for coordinate, size in zip(position[::-1], pixels.shape, strict=False):
        if addressing == Addressing.MIRRORED_REPEAT:
            u = abs(coordinate - 2 * round(coordinate / 2)) * size
        else:
            u = coordinate * size
        first = int(np.floor(u - 0.5 * is_linear))
        weight = (u - 0.5 - first) * is_linear
        neighbours.append([(first, size, 1 - weight), (first + 1, size, weight)])
    total = 0
    for corner in itertools.product(*neighbours):
        index, size, weight = np.transpose(corner)
        inside = index % size if addressing == Addressing.REPEAT else np.clip(index, 0, size - 1)
        if addressing != Addressing.CLAMP or (inside == index).all():
            total += weight.prod() * pixels[tuple(inside.astype(int))]
    return total


@pytest.mark.parametrize(
    "addressing", [Addressing.CLAMP, Addressing.CLAMP_TO_EDGE, Addressing.REPEAT, Addressing.MIRRORED_REPEAT]
)
def test_samplers(context, queue, addressing):
    source = """
        kernel void k(image2d_t flat, image3d_t deep, sampler_t linear, sampler_t nearest, global float4* values) {
          size_t i = get_global_id(0);
          float4 at = values[i];
          values[i].xy = (float2)(read_imagef(flat, linear, at.xy).x, read_imagef(deep, nearest, at).x);
        }"""
    random = np.random.default_rng(0)
    pixels = random.uniform(1, 2, (3, 4, 5, 1)).astype(np.float32)
    images = [make_image(context, Order.R, Type.FLOAT, part) for part in (pixels[0], pixels)]
    samplers = [cl.Sampler(context, True, addressing, mode) for mode in (cl.filter_mode.LINEAR, cl.filter_mode.NEAREST)]
    positions = random.uniform(-1.2, 2.2, (100, 4)).astype(np.float32)
    positions[50:] = positions[50:] / 3 + 0.3
    values = positions.copy()
    launch(queue, build(context, source).k, 100, *images, *samplers, values)
    want = [
        [sample(pixels[0, ..., 0], at[:2], addressing, True), sample(pixels[..., 0], at[:3], addressing, False)]
        for at in positions.tolist()
    ]
    np.testing.assert_allclose(values[:, :2], want, atol=1e-5)


def test_layers_are_rounded_and_clamped_and_volumes_written(context, queue):
    source = """
        constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_FALSE;
        kernel void k(image2d_array_t layers, write_only image3d_t volume) {
          int z = get_global_id(0);
          int4 found = read_imagei(layers, edge, (float4)(1.5f, 9, z * 0.75f - 0.9f, 0));
          write_imagei(volume, (int4)(get_image_width(layers) - 1, 0, z, 0), found * (int)get_image_array_size(layers));
        }"""
    pixels = np.arange(12, dtype=np.int32).reshape(3, 2, 2, 1)
    written = np.zeros((6, 2, 2, 1), np.int32)
    volume = make_image(context, Order.R, Type.SIGNED_INT32, written)
    launch(
        queue,
        build(context, source).k,
        6,
        make_image(context, Order.R, Type.SIGNED_INT32, pixels, is_array=True),
        volume,
    )
    cl.enqueue_copy(queue, written, volume, origin=(0, 0, 0), region=(2, 2, 6))
    assert written[:, 0, 1, 0].tolist() == [9, 9, 21, 21, 33, 33]
    assert np.count_nonzero(written) == 6
