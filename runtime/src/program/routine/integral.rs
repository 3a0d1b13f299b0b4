//! Adaptive Gauss-Kronrod quadrature of a function given by its log.

use std::f64::consts::LN_2;
use std::sync::LazyLock;

use smallvec::{SmallVec, smallvec};
use wilks_plan::{Function, Order};

use super::sum::{Terms, exponentiate};
use super::{Body, Results, at};
use crate::math::{Argument, Lane, apply, with_blocks};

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

/// A number for each node, then for the two ends, padded to whole lanes.
type Points = [f64; NODES + 3];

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

/// The whole rule on [−1, 1], from left to right. Its weights are 0 beyond the nodes.
struct Rule {
    nodes: [f64; NODES],
    kronrod: Points,
    /// Kronrod's weights less Gauss's.
    gap: Points,
    /// For each end, the weights that give the interpolating polynomial's value there.
    ends: [Points; 2],
}

static RULE: LazyLock<Rule> = LazyLock::new(|| {
    let entry = |k: usize| HALF_RULE[k.min(NODES - 1 - k)];
    let mut nodes: [f64; NODES] = std::array::from_fn(|k| entry(k)[0]);
    nodes[..NODES / 2].iter_mut().for_each(|node| *node = -*node);
    let lagrange = |end: f64| {
        on_nodes(|k| {
            let others = nodes.iter().filter(|&&node| node != nodes[k]);
            others.map(|node| (end - node) / (nodes[k] - node)).product()
        })
    };
    let (kronrod, gap) = (on_nodes(|k| entry(k)[1]), on_nodes(|k| entry(k)[1] - entry(k)[2]));
    Rule { nodes, kronrod, gap, ends: [-1.0, 1.0].map(lagrange) }
});

/// `value` at each node, and 0 beyond them.
#[inline(always)]
fn on_nodes(value: impl Fn(usize) -> f64) -> Points {
    let mut points = [0.0; NODES + 3];
    points[..NODES].iter_mut().enumerate().for_each(|(k, point)| *point = value(k));
    points
}

/// Summed in four strands, which do not wait for each other.
fn dot(a: &Points, b: &Points) -> f64 {
    let mut sums = [0.0; 4];
    for (a, b) in a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0) {
        sums = std::array::from_fn(|k| sums[k] + a[k] * b[k]);
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// An output of the body at every point.
fn spread(output: Argument) -> Points {
    match output {
        Argument::Uniform(value) => [value; NODES + 3],
        Argument::Rows(values) => *values.first_chunk().expect("a row for each point"),
    }
}

impl Rule {
    /// The gap between the rules on `values` × `slopes`, over the slopes' mean size. At an end, xᵏ
    /// may be smooth while xᵏ ln x, its derivative in k, is not.
    fn gap_in_slope(&self, values: &Points, slopes: &Points) -> f64 {
        let products = on_nodes(|k| if values[k] == 0.0 { 0.0 } else { values[k] * slopes[k] });
        let size = dot(&self.kronrod, &products.map(f64::abs));
        dot(&self.gap, &products).abs() * dot(&self.kronrod, values) / size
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
            let logs = spread(outputs[0]);
            let ln_greatest =
                logs[..NODES].iter().fold(f64::MIN, |most, &log| Lane::max(log, most));
            let shares = with_blocks(1, |exponentials| {
                let lowered = logs.map(|log| log - ln_greatest);
                let lowered = [Argument::Rows(&lowered)];
                apply(Function::Exp, Order::Value, &lowered, exponentials, NODES + 3);
                spread(Argument::Rows(&exponentials[0].0))
            });
            let values = on_nodes(|k| shares[k]);
            let weights: [f64; NODES] = std::array::from_fn(|k| rule.kronrod[k] * values[k]);
            let mut gap = dot(&rule.gap, &values).abs();
            if (NODES..NODES + 2).any(|end| !logs[end].is_finite()) {
                let slopes = outputs[terms.slopes()].iter();
                let gaps = slopes.map(|&own| rule.gap_in_slope(&values, &spread(own)));
                gap = gaps.map(|own| SLOPE_SHARE * own).fold(gap, f64::max);
            }
            let mut ln_peak = f64::NEG_INFINITY;
            for (end, interpolant) in (NODES..).zip(&rule.ends) {
                match logs[end] - ln_greatest {
                    ln_value if !ln_value.is_finite() => {}
                    ln_value if ln_value > 10.0 => ln_peak = ln_peak.max(LN_2 + ln_value),
                    _ => gap = gap.max(2.0 * (shares[end] - dot(interpolant, &values)).abs()),
                }
            }
            let ln_error = gap.ln().max(ln_peak);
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
    let whole = Panel::new(body, terms, lo, hi)?;
    // Most integrals end here.
    if (whole.ln_error - whole.results[0]).exp() <= TOLERANCE {
        return Some(whole.results);
    }
    let mut panels: SmallVec<[Panel; 4]> = smallvec![whole];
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
