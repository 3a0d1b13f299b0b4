//! One comparison of a fit from automatic starts with a fit from the true values.

use rand::{Rng, SeedableRng};
use rand_distr::{Open01, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use wilks::{Error, ErrorKind, Model, Options, Result};

use crate::audit::fault;

pub struct Random(pub Xoshiro256PlusPlus);

impl Random {
    pub fn unit(&mut self) -> f64 {
        self.0.sample(Open01)
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub fn between(&mut self, lo: f64, hi: f64) -> f64 {
        lo + (hi - lo) * self.unit()
    }

    /// Uniform in its logarithm.
    pub fn size(&mut self, lo: f64, hi: f64) -> f64 {
        self.between(lo.ln(), hi.ln()).exp()
    }

    pub fn gamma(&mut self, shape: f64) -> f64 {
        self.0.sample(rand_distr::Gamma::new(shape, 1.0).unwrap())
    }

    pub fn poisson(&mut self, rate: f64) -> f64 {
        rand_distr::Poisson::new(rate).map_or(0.0, |counts| self.0.sample(counts))
    }

    pub fn column(&mut self, rows: usize, mut draw: impl FnMut(&mut Self) -> f64) -> Vec<f64> {
        (0..rows).map(|_| draw(self)).collect()
    }
}

/// A model of simulated data, and the true values in the order of its names.
pub type Simulated = (Result<Model<'static>>, Vec<f64>);

/// What became of some trials.
#[derive(Default)]
pub struct Tally {
    /// The fit was as good as that from the true values, or better.
    reached: usize,
    /// Both said that there is no finite or no unique optimum.
    none: usize,
    misses: Vec<String>,
    /// How many distinct fits, from either start, were `Ok`, and those that were not at an optimum.
    audited: usize,
    faults: Vec<String>,
}

impl Tally {
    fn total(&self) -> usize {
        self.reached + self.none + self.misses.len()
    }

    pub fn and(mut self, other: Self) -> Self {
        self.reached += other.reached;
        self.none += other.none;
        self.misses.extend(other.misses);
        self.audited += other.audited;
        self.faults.extend(other.faults);
        self
    }

    /// Prints a row of a Markdown table.
    pub fn print(&self, name: &str) {
        let Self { reached, none, misses, .. } = self;
        println!("| {name} | {} | {reached} | {none} | {} |", self.total(), misses.len());
    }

    #[track_caller]
    pub fn assert_share_missed(&self, most: f64) {
        self.print("all");
        println!("{} of {} fits are not at an optimum", self.faults.len(), self.audited);
        self.misses.iter().chain(&self.faults).for_each(|line| println!("{line}"));
        assert!(self.faults.is_empty());
        assert!(self.misses.len() as f64 <= most * self.total() as f64);
    }
}

/// Fits `count` simulations, with seeds from 0 or from the variable `FIRST_SEED`. One that rounding
/// puts outside the support is drawn again.
pub fn trials(name: &str, count: u64, simulate: impl Fn(&mut Random) -> Simulated + Sync) -> Tally {
    let stream = name.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(131) ^ u64::from(byte));
    let trial = |seed: u64| {
        let mut random = Random(Xoshiro256PlusPlus::seed_from_u64(stream ^ seed));
        let mut draws = std::iter::repeat_with(|| simulate(&mut random)).take(100);
        let (model, truth) = draws.find(|(model, _)| model.is_ok()).expect("some data are valid");
        compare(&format!("{name}, seed {seed}"), &model.unwrap(), &truth, &mut random)
    };
    let first = std::env::var("FIRST_SEED").map_or(0, |seed| seed.parse().expect("a whole number"));
    (first..first + count).into_par_iter().map(trial).reduce(Tally::default, Tally::and)
}

fn compare(name: &str, model: &Model, truth: &[f64], random: &mut Random) -> Tally {
    let starts = model.names().into_iter().zip(truth);
    let informed =
        starts.fold(model.clone(), |model, (name, &value)| model.start(name, value).unwrap());
    let fits = [model.fit(), informed.fit_with(&Options::new().starts(1))];
    let mut audit = Tally::default();
    let mut distinct: Vec<_> = fits.iter().flatten().collect();
    distinct.dedup_by(|a, b| (a.log_posterior() - b.log_posterior()).abs() < 1e-8);
    for fit in distinct {
        let describe = |fault| format!("{name}: at {:?}, {fault}", fit.theta());
        audit.audited += 1;
        audit.faults.extend(fault(model, fit, random).map(describe));
    }
    let [found, wanted] =
        fits.map(|fit| fit.map(|fit| (fit.log_posterior(), fit.n(), fit.theta().to_vec())));
    let has_none = |error: &Error| {
        matches!(error.kind(), ErrorKind::NoFiniteOptimum | ErrorKind::NotIdentified)
    };
    match (&found, &wanted) {
        (Ok(found), Ok(wanted)) if found.0 >= wanted.0 - 1e-5 => Tally { reached: 1, ..audit },
        (Ok(_), Err(_)) => Tally { reached: 1, ..audit },
        (Err(a), Err(b)) if has_none(a) && has_none(b) => Tally { none: 1, ..audit },
        _ => {
            let miss = format!("{name}, true values {truth:.4?}: {found:.5?} for {wanted:.5?}");
            Tally { misses: vec![miss], ..audit }
        }
    }
}
