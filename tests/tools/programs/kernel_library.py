IMPORTED = """
kernel void imported(global int* a) {
    int unused = a[109];
}
"""
