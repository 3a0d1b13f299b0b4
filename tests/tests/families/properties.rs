//! What must hold of any family, at seeded random parameters.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::{Information, Model, Result, TestKind};
use wilks_tests::surface::assert_close;

/// The values at a point, by statrs or a textbook.
pub struct Known {
    pub ln_pdf: f64,
    pub cdf: Option<f64>,
}

pub struct Case<'a> {
    pub is_discrete: bool,
    /// Whether its expected information has a closed form.
    pub has_information: bool,
    pub ranges: &'a [Range<f64>],
    pub known: fn(&[f64], f64) -> Known,
    /// The model whose log-likelihood is Σ w f(x), given the number of a [`Function`], x and w.
    pub function: for<'d> fn(u8, &'d [f64], &'d [f64]) -> Result<Model<'d>>,
    /// The model `y ~ d`.
    pub observed: fn(&[f64]) -> Result<Model<'_>>,
}

#[derive(Clone, Copy, Debug)]
enum Function {
    LnPdf,
    Pdf,
    Cdf,
    Sf,
    Quantile,
    Mean,
    Sd,
}

pub fn log_likelihood(model: &Model, theta: &[f64]) -> f64 {
    -model.objective()(theta, &mut vec![0.0; theta.len()])
}

/// Compares the gradient and Hessian with five-point differences of the value and the gradient.
pub fn assert_derivatives(what: &str, model: &Model, theta: &[f64]) {
    let mut objective = model.objective();
    let mut at = |i: usize, step: f64| {
        let (mut moved, mut gradient) = (theta.to_vec(), vec![0.0; theta.len()]);
        moved[i] += step;
        let value = objective(&moved, &mut gradient);
        [vec![value], gradient].concat()
    };
    let hessian = model.hessian(theta).unwrap();
    for i in 0..theta.len() {
        let h = 2e-5 * theta[i].abs().max(0.05);
        let [here, a, b, c, d] = [0.0, -2.0, -1.0, 1.0, 2.0].map(|steps| at(i, steps * h));
        let slope = |k: usize| (a[k] - d[k] + 8.0 * (c[k] - b[k])) / (12.0 * h);
        assert_close(&format!("{what}, gradient {i}"), here[1 + i], slope(0), 1e-6);
        for j in 0..theta.len() {
            assert_close(&format!("{what}, Hessian {i} {j}"), hessian[(i, j)], slope(1 + j), 1e-6);
        }
    }
}

/// Nodes and weights of the double-exponential rule between two ends, of which one may be infinite.
fn quadrature(lo: f64, hi: f64, width: f64) -> Vec<(f64, f64)> {
    const STEP: f64 = 1.0 / 32.0;
    let node = |k: i32| {
        let t = f64::from(k) * STEP;
        let (u, du) = (FRAC_PI_2 * t.sinh(), STEP * FRAC_PI_2 * t.cosh());
        let (share, rest) = (1.0 / (1.0 + (-2.0 * u).exp()), 1.0 / (1.0 + (2.0 * u).exp()));
        match (lo.is_finite(), hi.is_finite()) {
            (true, true) => (lo + (hi - lo) * share, 2.0 * (hi - lo) * share * rest * du),
            (true, false) => (lo + width * u.exp(), width * u.exp() * du),
            _ => (hi - width * u.exp(), width * u.exp() * du),
        }
    };
    (-128..=128).map(node).collect()
}

/// A family at one value of its parameters.
struct Member<'a> {
    case: &'a Case<'a>,
    theta: Vec<f64>,
}

impl Member<'_> {
    fn at(&self, function: Function, x: f64) -> f64 {
        log_likelihood(&(self.case.function)(function as u8, &[x], &[1.0]).unwrap(), &self.theta)
    }

    /// The nodes and weights of a sum or integral over the values up to `end`.
    fn nodes(&self, end: f64) -> Vec<(f64, f64)> {
        let [lo, median, quartile, hi] =
            [0.0, 0.5, 0.75, 1.0].map(|p| self.at(Function::Quantile, p));
        // The objective takes an infinite log-likelihood of either sign as impossible.
        let end = if hi.is_finite() { end.min(hi) } else { end };
        if self.case.is_discrete {
            (0..=end.min(3000.0) as u32).map(|count| (f64::from(count), 1.0)).collect()
        } else {
            let (middle, width) = (median.min(end), quartile - median);
            [quadrature(lo, middle, width), quadrature(middle, end, width)].concat()
        }
    }

    /// The sum or integral of g(x) f(x) over the values up to `end`.
    fn expect(&self, g: impl Fn(f64) -> f64, end: f64) -> f64 {
        let nodes = self.nodes(end).into_iter();
        let (x, w): (Vec<f64>, Vec<f64>) = nodes.map(|(x, w)| (x, w * g(x))).unzip();
        log_likelihood(&(self.case.function)(Function::Pdf as u8, &x, &w).unwrap(), &self.theta)
    }

    fn check_derivatives(&self, function: Function, x: f64) {
        let what = format!("{function:?} at {x} for {:?}", self.theta);
        assert_derivatives(
            &what,
            &(self.case.function)(function as u8, &[x], &[1.0]).unwrap(),
            &self.theta,
        );
    }

    /// Checks the functions at the quantile for `p`, which it gives.
    fn check_point(&self, p: f64) -> f64 {
        let x = self.at(Function::Quantile, p);
        let what = |name: &str| format!("{name} at {x} for {:?}", self.theta);
        let (known, cdf) = ((self.case.known)(&self.theta, x), self.at(Function::Cdf, x));
        assert_close(&what("ln_pdf"), self.at(Function::LnPdf, x), known.ln_pdf, 1e-10);
        // statrs's normal cdf is good to about 1e-10.
        known.cdf.inspect(|&known| assert_close(&what("cdf"), cdf, known, 1e-9));
        assert_close(&what("integral"), self.expect(|_| 1.0, x), cdf, 1e-8);
        assert_close(&what("sf"), self.at(Function::Sf, x), 1.0 - cdf, 1e-13);
        if self.case.is_discrete {
            assert!(self.at(Function::Cdf, x - 1.0) < p && p <= cdf, "{}", what("quantile"));
            assert_eq!(self.at(Function::Pdf, x + 0.5), 0.0);
        } else {
            assert_close(&what("quantile"), cdf, p, 1e-11);
            self.check_derivatives(Function::Quantile, p);
        }
        for function in [Function::LnPdf, Function::Cdf, Function::Sf] {
            self.check_derivatives(function, x);
        }
        x
    }

    /// A score statistic with expected information, against the scores' variance by quadrature.
    fn check_information(&self) {
        let score = |y: &[f64]| {
            let mut gradient = DVector::zeros(self.theta.len());
            let model = (self.case.observed)(y).ok()?;
            let value = model.objective()(&self.theta, gradient.as_mut_slice());
            (value < 600.0).then_some((value, gradient))
        };
        let level = |row: i32| ((f64::from(row) + 0.5) / 40.0).powf(0.8);
        let y: Vec<f64> = (0..40).map(|row| self.at(Function::Quantile, level(row))).collect();
        let model = (self.case.observed)(&y).unwrap();
        let null: Vec<(&str, f64)> = model.names().into_iter().zip(self.theta.clone()).collect();
        let test = model.fit().and_then(|fit| fit.score_test(&null));
        assert_eq!(
            test.as_ref().is_ok_and(|test| test.kind == TestKind::Score(Information::Expected)),
            self.case.has_information,
            "{test:?}"
        );
        let (Ok(test), true) = (test, self.case.has_information) else { return };

        let parts = self.nodes(f64::INFINITY).into_iter().filter_map(|(x, w)| {
            score(&[x]).map(|(value, score)| w * (-value).exp() * &score * score.transpose())
        });
        let information = 40.0 * parts.sum::<DMatrix<f64>>();
        let score = score(&y).unwrap().1;
        let expected = score.dot(&information.cholesky().unwrap().solve(&score));
        assert_close("score statistic", test.statistic, expected, 1e-6);
    }

    fn check_moments(&self) {
        let what = |name: &str| format!("{name} for {:?}", self.theta);
        assert_close(&what("total"), self.expect(|_| 1.0, f64::INFINITY), 1.0, 1e-8);
        let (mean, sd) = (self.at(Function::Mean, 0.0), self.at(Function::Sd, 0.0));
        let (first, far) =
            (self.expect(|x| x, f64::INFINITY), self.at(Function::Quantile, 1.0 - 1e-12));
        // Only a tail as heavy as the Cauchy's has no mean.
        if far < 1e9 {
            assert_close(&what("mean"), mean, first, 1e-7);
            assert_close(
                &what("sd"),
                sd,
                self.expect(|x| (x - mean).powi(2), f64::INFINITY).sqrt(),
                1e-7,
            );
            self.check_derivatives(Function::Mean, 0.0);
            self.check_derivatives(Function::Sd, 0.0);
        } else {
            assert!(!mean.is_finite() && !sd.is_finite());
        }
    }
}

pub fn check(case: &Case) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for round in 0..12 {
        let theta = case.ranges.iter().map(|range| random.random_range(range.clone())).collect();
        let member = Member { case, theta };
        member.check_moments();
        if round == 0 {
            member.check_information();
        }
        let levels = [0.001..0.01, 0.05..0.45, 0.55..0.95, 0.98..0.995];
        let y = levels.map(|range| member.check_point(random.random_range(range)));

        // A statement may be computed from sufficient statistics, where `ln_pdf` is not.
        let (model, theta) = ((case.observed)(&y).unwrap(), &member.theta);
        let expected = y.iter().map(|&y| (case.known)(theta, y).ln_pdf).sum();
        let what = format!("{y:?} for {theta:?}");
        assert_close(&what, log_likelihood(&model, theta), expected, 1e-10);
        assert_derivatives(&what, &model, theta);
    }
}
