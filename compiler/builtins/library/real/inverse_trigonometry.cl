// Each function is written for an angle unit in which a half turn is `halfTurn`: pi, or 1.
#include "real.h"

HELPER Real inUnits(Real radians, Real halfTurn) { return halfTurn == 1 ? radians * (Real)M_1_PI : radians; }

/// The angle of (across, up) for numbers that are not negative, given the smaller over the larger.
HELPER Real angleOfSlope(Real slope, bool isSteep, Real halfTurn) {
  const Real z = slope * slope;
  const Real series = BY_WIDTH(
      POLYNOMIAL(z, -0.33333167f, 0.1999412f, -0.14214063f, 0.10678346f, -0.075792804f, 0.043537926f, -0.016571438f,
                 0.0029721253f),
      POLYNOMIAL(z, -0.33333333333333076, 0.19999999999952822, -0.14285714282658066, 0.11111111009531835,
                 -0.09090907047935012, 0.07692280367985718, -0.06666408396501827, 0.05880553700947877,
                 -0.05253634034713752, 0.04722714923568192, -0.04220209674258018, 0.03666293247566849,
                 -0.029937222453823263, 0.022025892383361435, -0.013939265213393705, 0.007223947556361383,
                 -0.0028990676327752232, 0.0008363265994957425, -0.00015324662299646868, 1.3333979683004216e-05));
  const Real angle = inUnits(slope * z * series + slope, halfTurn);
  // Programs get pi as 4 atan(1).
  return slope == 1 ? halfTurn / 4 : isSteep ? halfTurn / 2 - angle : angle;
}

HELPER Real arctangent(Real x, Real halfTurn) {
  const Real a = magnitude(x);
  return withSignOf(angleOfSlope(atMost(1 / a, a), a > 1, halfTurn), x);
}

HELPER Real direction(Real y, Real x, Real halfTurn) {
  const Real across = magnitude(x);
  const Real up = magnitude(y);
  const bool isSteep = up > across;
  // Two zeros and two infinities have no quotient.
  const Real slope = up == across ? (up == 0 ? 0 : 1) : (isSteep ? across : up) / (isSteep ? up : across);
  const Real angle = angleOfSlope(slope, isSteep, halfTurn);
  return withSignOf(signBitOf(x) != 0 ? halfTurn - angle : angle, y);
}

/// asin(a) up to a = 1/2, and acos(a) / 2 above.
HELPER Real smallArc(Real a, Real halfTurn) {
  const Real z = a > 0.5f ? 0.5f - 0.5f * a : a * a;
  const Real sine = a > 0.5f ? squareRoot(z) : a;
  const Real series =
      BY_WIDTH(POLYNOMIAL(z, 0.16666754f, 0.07495244f, 0.045476895f, 0.02414839f, 0.04221744f),
               POLYNOMIAL(z, 0.16666666666665383, 0.07500000000342923, 0.04464285682365363, 0.03038195932285067,
                          0.022371753742143303, 0.017359767661618456, 0.013884633236586265, 0.012173049146270916,
                          0.006511848948371889, 0.019571194944568562, -0.016289854100085824, 0.03195610341039706));
  return inUnits(sine * z * series + sine, halfTurn);
}

HELPER Real arcsine(Real x, Real halfTurn) {
  const Real arc = smallArc(magnitude(x), halfTurn);
  return withSignOf(magnitude(x) > 0.5f ? halfTurn / 2 - 2 * arc : arc, x);
}

HELPER Real arccosine(Real x, Real halfTurn) {
  const Real arc = withSignOf(smallArc(magnitude(x), halfTurn), x);
  return magnitude(x) > 0.5f ? 2 * arc + (x < 0 ? halfTurn : 0) : halfTurn / 2 - arc;
}

BUILTIN Real asin(Real x) { return arcsine(x, M_PI); }
BUILTIN Real acos(Real x) { return arccosine(x, M_PI); }
BUILTIN Real atan(Real x) { return arctangent(x, M_PI); }
BUILTIN Real atan2(Real y, Real x) { return direction(y, x, M_PI); }

BUILTIN Real asinpi(Real x) { return arcsine(x, 1); }
BUILTIN Real acospi(Real x) { return arccosine(x, 1); }
BUILTIN Real atanpi(Real x) { return arctangent(x, 1); }
BUILTIN Real atan2pi(Real y, Real x) { return direction(y, x, 1); }
