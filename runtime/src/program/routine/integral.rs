//! Adaptive Gauss-Kronrod quadrature of a function given by its log.

use std::f64::consts::LN_2;
use std::sync::LazyLock;

use smallvec::{SmallVec, smallvec};

use super::sum::{Terms, exponentiate};
use super::{Body, Results, at};
use crate::math::Argument;

/// The relative error that an integral must meet, beyond the rounding of its integrand.
const TOLERANCE: f64 = 1e-11;

/// The error that is allowed besides, as a share of the log: far in a tail, that rounds coarsely.
const LOG_TOLERANCE: f64 = 1e-13;

/// The greatest relative error that is ever put down to rounding in the integrand.
const MAX_NOISE: f64 = 1e-6;

/// An integral that needs more panels than this gives NaN. It allows for x^−0.9 at an end.
const MAX_PANELS: usize = 400;

/// How much an error in a derivative counts, against one in the value.
const SLOPE_SHARE: f64 = 0.01;

const NODES: usize = 21;

/// The nodes on [0, 1] of the 21-point Kronrod rule, each with its weight there and in the 10-point
/// Gauss rule (Piessens et al. 1983, QUADPACK).
const HALF_RULE: [[f64; 3]; 11] = [
    [0.995_657_163_025_808_1, 0.011_694_638_867_371_874, 0.0],
    [0.973_906_528_517_171_7, 0.032_558_162_307_964_725, 0.066_671_344_308_688_14],
    [0.930_157_491_355_708_2, 0.054_755_896_574_351_995, 0.0],
    [0.865_063_366_688_984_5, 0.075_039_674_810_919_96, 0.149_451_349_150_580_6],
    [0.780_817_726_586_416_9, 0.093_125_454_583_697_6, 0.0],
    [0.679_409_568_299_024_4, 0.109_387_158_802_297_64, 0.219_086_362_515_982_04],
    [0.562_757_134_668_604_7, 0.123_491_976_262_065_84, 0.0],
    [0.433_395_394_129_247_2, 0.134_709_217_311_473_34, 0.269_266_719_309_996_35],
    [0.294_392_862_701_460_2, 0.142_775_938_577_060_09, 0.0],
    [0.148_874_338_981_631_22, 0.147_739_104_901_338_49, 0.295_524_224_714_752_87],
    [0.0, 0.149_445_554_002_916_9, 0.0],
];

/// The whole rule on [−1, 1], from left to right.
struct Rule {
    nodes: [f64; NODES],
    kronrod: [f64; NODES],
    gauss: [f64; NODES],
    /// For each end, the weights that give the interpolating polynomial's value there.
    ends: [[f64; NODES]; 2],
}

static RULE: LazyLock<Rule> = LazyLock::new(|| {
    let column = |c: usize| std::array::from_fn(|k| HALF_RULE[k.min(NODES - 1 - k)][c]);
    let mut nodes: [f64; NODES] = column(0);
    nodes[..NODES / 2].iter_mut().for_each(|node| *node = -*node);
    let lagrange = |end: f64| {
        std::array::from_fn(|k| {
            let others = nodes.iter().filter(|&&node| node != nodes[k]);
            others.map(|node| (end - node) / (nodes[k] - node)).product()
        })
    };
    Rule { nodes, kronrod: column(1), gauss: column(2), ends: [-1.0, 1.0].map(lagrange) }
});

impl Rule {
    /// The gap between the rules on `values` × `slopes`, over the slopes' mean size. At an end, xᵏ
    /// may be smooth while xᵏ ln x, its derivative in k, is not.
    fn gap_in_slope(&self, values: &[f64; NODES], slopes: Argument) -> f64 {
        let (mut gap, mut size, mut mass) = (0.0, 0.0, 0.0);
        for (k, value) in values.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            gap += (self.kronrod[k] - self.gauss[k]) * value * at(slopes, k);
            size += self.kronrod[k] * value * at(slopes, k).abs();
            mass += self.kronrod[k] * value;
        }
        gap.abs() * mass / size
    }
}

struct Panel {
    lo: f64,
    hi: f64,
    results: Results,
    ln_error: f64,
}

impl Panel {
    /// The error is the gap between the two rules, or the interpolant's misfit at an end times the
    /// width. That sees a peak beyond the last node, and a kink on which the rules happen to agree.
    fn new(body: Body, terms: Terms, lo: f64, hi: f64) -> Option<Self> {
        let (rule, half) = (&*RULE, 0.5 * hi - 0.5 * lo);
        let mut points = [hi; NODES + 3];
        points.iter_mut().zip(rule.nodes).for_each(|(x, node)| *x = lo + half * (1.0 + node));
        points[NODES] = lo;

        let mut panel = None;
        body(&points, &mut |outputs| {
            let mut values: [f64; NODES] = std::array::from_fn(|k| at(outputs[0], k));
            let ln_greatest = exponentiate(&mut values);
            let apply = |weights: &[f64; NODES]| -> f64 {
                weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
            };
            let weights: [f64; NODES] = std::array::from_fn(|k| rule.kronrod[k] * values[k]);
            let mut gap = (apply(&rule.kronrod) - apply(&rule.gauss)).abs();
            if (NODES..NODES + 2).any(|end| !at(outputs[0], end).is_finite()) {
                let gaps = outputs[terms.slopes()].iter().map(|&g| rule.gap_in_slope(&values, g));
                gap = gaps.map(|own| SLOPE_SHARE * own).fold(gap, f64::max);
            }
            let ln_hidden = |end: usize| match at(outputs[0], NODES + end) - ln_greatest {
                ln_value if !ln_value.is_finite() => f64::NEG_INFINITY,
                ln_value if ln_value > 10.0 => ln_value,
                ln_value => (ln_value.exp() - apply(&rule.ends[end])).abs().ln(),
            };
            let ln_error = gap.ln().max(LN_2 + ln_hidden(0).max(ln_hidden(1)));
            let term = |k, position| at(outputs[position], k);
            let ln_scale = ln_greatest + half.ln();
            let results = terms.weigh(ln_scale, &weights, term);
            panel = Some(Self { lo, hi, results, ln_error: ln_scale + ln_error });
        });
        panel.filter(|panel| !panel.results[0].is_nan())
    }

    fn halves(&self, body: Body, terms: Terms) -> Option<[Self; 2]> {
        let middle = 0.5 * self.lo + 0.5 * self.hi;
        let left = Self::new(body, terms, self.lo, middle)?;
        let mut halves = [left, Self::new(body, terms, middle, self.hi)?];
        // Halving takes a small error from both halves, or from the one without the kink. If it
        // stays in both, it is rounding in the integrand, which no further halving removes.
        if self.ln_error - self.results[0] < (MAX_NOISE + TOLERANCE * self.results[0].abs()).ln()
            && halves.iter().all(|half| (half.ln_error - self.ln_error).abs() < 3.0)
        {
            halves.iter_mut().for_each(|half| half.ln_error = f64::NEG_INFINITY);
        }
        Some(halves)
    }
}

/// ln ∫ exp(body) from `lo` to `hi`, halving the worst panel until the error is met.
pub(super) fn ln_integral(body: Body, terms: Terms, lo: f64, hi: f64) -> Option<Results> {
    if lo >= hi {
        return Some(terms.none());
    }
    if !(hi - lo).is_finite() {
        return None;
    }
    let mut panels: SmallVec<[Panel; 4]> = smallvec![Panel::new(body, terms, lo, hi)?];
    while panels.len() <= MAX_PANELS {
        let mut masses: SmallVec<[f64; 32]> = panels.iter().map(|panel| panel.results[0]).collect();
        let ln_scale = exponentiate(&mut masses);
        let error: f64 = panels.iter().map(|panel| (panel.ln_error - ln_scale).exp()).sum();
        let tolerance = TOLERANCE + LOG_TOLERANCE * ln_scale.abs();
        if error == 0.0 || (error / masses.iter().sum::<f64>()).ln_1p() <= tolerance {
            return Some(terms.weigh(ln_scale, &masses, |k, position| panels[k].results[position]));
        }
        let by_error = |a: &usize, b: &usize| panels[*a].ln_error.total_cmp(&panels[*b].ln_error);
        let worst = (0..panels.len()).max_by(by_error)?;
        let halves = panels.swap_remove(worst).halves(body, terms)?;
        panels.extend(halves);
    }
    None
}
