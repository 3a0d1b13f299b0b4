//! A small regression, whose answers have closed forms.

use wilks::{Model, Result, model};

/// The first covariate.
pub const X: [f64; 12] = [1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12.];
/// The second covariate.
pub const Z: [f64; 12] = [3., 1., 4., 1., 5., 9., 2., 6., 5., 3., 5., 8.];
/// The response.
pub const Y: [f64; 12] = [2.9, 4.1, 5.8, 5.9, 8.4, 10.9, 9.2, 12.8, 13.1, 12.6, 16.4, 17.1];

/// The residual sum of squares, from statsmodels' OLS.
pub const SSE: f64 = 2.973770599579241;
/// The same without `Z`.
pub const SSE_WITHOUT_Z: f64 = 10.108764568764569;

/// `Y` on `X` and `Z`, with coefficients `a`, `b` and `c`.
pub fn regression() -> Result<Model<'static>> {
    model! {
        data x = X, z = Z, y = Y;
        param a, b, c, sigma > 0;
        y ~ Normal(a + b * x + c * z, sigma);
        report total = b + c;
        report ratio = c / b;
        report fitted = a + b * x + c * z;
    }
}
