//! The ellipsoid method, which minimises with nothing but the normals of separating planes.

use nalgebra::{DMatrix, DVector};

/// The points `centre + axes × u`, for ‖u‖ ≤ 1, in two or more dimensions.
pub(super) struct Ellipsoid {
    pub centre: DVector<f64>,
    pub axes: DMatrix<f64>,
}

impl Ellipsoid {
    /// One that holds every point within `reach` of the centre in each coordinate.
    pub fn around(centre: DVector<f64>, reach: &DVector<f64>) -> Self {
        Self { centre, axes: DMatrix::from_diagonal(reach) * (reach.len() as f64).sqrt() }
    }

    /// Becomes the least ellipsoid around its half where `normal` · u ≤ 0. Its volume falls by a
    /// factor of at least exp(1 / (2n + 2)).
    pub fn cut(&mut self, normal: &DVector<f64>) {
        let (n, normal) = (normal.len() as f64, normal.normalize());
        let radius = &self.axes * &normal;
        let (across, along) = (n / (n * n - 1.0).sqrt(), n / (n + 1.0));
        self.centre -= &radius / (n + 1.0);
        self.axes.ger(along - across, &radius, &normal, across);
    }
}
