//! The inverse Hessian at an optimum, kept as a factor.

use std::sync::OnceLock;

use nalgebra::DMatrix;

use super::algebra::{Factor, add_scaled, dot};

/// With no more coordinates than this, a matrix product takes longer to set up than to do.
const FEW: usize = 24;

/// The inverse Hessian over interior coordinates, on the declared scale. Indices are coordinates,
/// and those that are not interior count as constants.
#[derive(Clone, Debug)]
pub(crate) struct Covariance {
    /// For each coordinate, its place among the interior ones.
    places: Vec<Option<usize>>,
    /// The covariance is WᵀW. The first rows of W have only these diagonal entries.
    sparse_rows: Vec<f64>,
    dense_rows: DMatrix<f64>,
    is_ill_conditioned: bool,
    /// The coordinates, in order, that have a place but no variance of their own: they move only
    /// along the walls that they rest on.
    walled: Vec<usize>,
    /// With those, the covariance under a barrier that is heavy enough to show the walls' scale.
    softened: Option<Box<Self>>,
    basis: OnceLock<DMatrix<f64>>,
    matrix: OnceLock<DMatrix<f64>>,
}

impl Covariance {
    /// From the factor of the Hessian along `axes`, each a coordinate and its unit.
    pub(super) fn new(
        coordinates: usize,
        axes: impl Iterator<Item = (usize, f64)>,
        factor: &Factor,
    ) -> Self {
        let (mut sparse_rows, mut dense_rows) = factor.inverse_root();
        let mut places = vec![None; coordinates];
        for (place, (coordinate, unit)) in axes.enumerate() {
            places[coordinate] = Some(place);
            dense_rows.column_mut(place).scale_mut(unit);
            if let Some(entry) = sparse_rows.get_mut(place) {
                *entry *= unit;
            }
        }
        let (walled, softened) = (Vec::new(), None);
        let (basis, matrix) = (OnceLock::new(), OnceLock::new());
        Self {
            places,
            sparse_rows,
            dense_rows,
            is_ill_conditioned: false,
            walled,
            softened,
            basis,
            matrix,
        }
    }

    /// From a basis, which moves the `interior` coordinates, and in which the Hessian is I.
    pub(super) fn from_basis(basis: DMatrix<f64>, interior: &[usize]) -> Self {
        let mut places = vec![None; basis.nrows()];
        interior.iter().enumerate().for_each(|(place, &i)| places[i] = Some(place));
        Self {
            places,
            sparse_rows: Vec::new(),
            dense_rows: basis.select_rows(interior).transpose(),
            is_ill_conditioned: true,
            walled: Vec::new(),
            softened: None,
            basis: basis.into(),
            matrix: OnceLock::new(),
        }
    }

    /// The same, where these coordinates, in order, rest on walls and are not interior.
    pub(super) fn on_walls(self, walled: &[usize], softened: Self) -> Self {
        Self { walled: walled.to_vec(), softened: Some(Box::new(softened)), ..self }
    }

    pub(super) fn softened(&self) -> Option<&Self> {
        self.softened.as_deref()
    }

    pub(super) fn is_walled(&self, coordinate: usize) -> bool {
        self.walled.binary_search(&coordinate).is_ok()
    }

    pub(super) fn covers(&self, coordinate: usize) -> bool {
        self.places[coordinate].is_some() && !self.is_walled(coordinate)
    }

    /// A column of W: its entry among the sparse rows, and its dense rows.
    fn column(&self, place: usize) -> (f64, &[f64]) {
        let rows = self.dense_rows.nrows();
        let sparse = self.sparse_rows.get(place).copied().unwrap_or(0.0);
        (sparse, &self.dense_rows.as_slice()[place * rows..][..rows])
    }

    pub fn variance(&self, coordinate: usize) -> f64 {
        self.places[coordinate].filter(|_| self.covers(coordinate)).map_or(0.0, |place| {
            let (sparse, dense) = self.column(place);
            sparse * sparse + dot(dense, dense)
        })
    }

    /// The covariance of each coordinate with this one.
    pub(super) fn with(&self, coordinate: usize) -> Vec<f64> {
        let column = |i: usize| self.places[i].map(|place| self.column(place).1);
        let product = |i: usize| match column(i).zip(column(coordinate)) {
            _ if i == coordinate => self.variance(i),
            columns => columns.map_or(0.0, |(a, b)| dot(a, b)),
        };
        (0..self.places.len()).map(product).collect()
    }

    /// The variance of a sum of slopes times coordinates, which may repeat. It goes through the
    /// factor, so it is accurate where the matrix is ill-conditioned.
    pub fn variance_of(&self, slopes: &[(usize, f64)]) -> f64 {
        let mut sum = smallvec::SmallVec::<[f64; 32]>::from_elem(0.0, self.dense_rows.nrows());
        let mut sparse_sum = smallvec::SmallVec::<[(usize, f64); 4]>::new();
        for &(coordinate, slope) in slopes {
            let Some(place) = self.places[coordinate] else { continue };
            let (sparse, dense) = self.column(place);
            add_scaled(&mut sum, slope, dense);
            if sparse != 0.0 && slope != 0.0 {
                sparse_sum.push((place, slope * sparse));
            }
        }
        sparse_sum.sort_by_key(|&(place, _)| place);
        let square = |same: &[(usize, f64)]| same.iter().map(|term| term.1).sum::<f64>().powi(2);
        dot(&sum, &sum) + sparse_sum.chunk_by(|a, b| a.0 == b.0).map(square).sum::<f64>()
    }

    /// The dense rows of W as columns, with a row for each coordinate.
    fn dense_basis(&self) -> DMatrix<f64> {
        let entry = |i: usize, j| self.places[i].map_or(0.0, |place| self.dense_rows[(j, place)]);
        DMatrix::from_fn(self.places.len(), self.dense_rows.nrows(), entry)
    }

    /// The product of `dense_basis` with its transpose, entry by entry.
    fn dense_products(&self) -> DMatrix<f64> {
        let size = self.places.len();
        let mut entries = vec![0.0; size * size];
        let columns = (0..size).filter_map(|i| Some((i, self.column(self.places[i]?).1)));
        let columns: smallvec::SmallVec<[_; FEW]> = columns.collect();
        for (at, &(j, b)) in columns.iter().enumerate() {
            for &(i, a) in &columns[at..] {
                entries[j * size + i] = dot(a, b);
                entries[i * size + j] = entries[j * size + i];
            }
        }
        DMatrix::from_vec(size, size, entries)
    }

    /// Each coordinate that has a sparse row, with that row and its entry.
    fn sparse_entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let entry = |(i, place): (usize, &Option<usize>)| {
            Some((i, (*place)?, *self.sparse_rows.get((*place)?)?))
        };
        self.places.iter().enumerate().filter_map(entry)
    }

    /// B, with a row for each coordinate and a column for each interior one, such that BᵀHB = I
    /// and BBᵀ is the covariance. Built on first use.
    pub fn basis(&self) -> &DMatrix<f64> {
        self.basis.get_or_init(|| {
            let mut basis = self.dense_basis().insert_columns(0, self.sparse_rows.len(), 0.0);
            self.sparse_entries().for_each(|(i, place, entry)| basis[(i, place)] = entry);
            basis
        })
    }

    /// BBᵀ, with a row and column for each coordinate. Built on first use.
    pub fn matrix(&self) -> &DMatrix<f64> {
        self.matrix.get_or_init(|| {
            let mut matrix = if self.places.len() <= FEW {
                self.dense_products()
            } else {
                let dense = self.dense_basis();
                &dense * dense.transpose()
            };
            self.sparse_entries().for_each(|(i, _, entry)| matrix[(i, i)] += entry * entry);
            matrix
        })
    }

    /// Whether the plain Hessian was too ill-conditioned to use, so that other sums over rows
    /// should also be taken in `basis`.
    pub fn is_ill_conditioned(&self) -> bool {
        self.is_ill_conditioned
    }
}
