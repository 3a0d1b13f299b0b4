//! Pieces of formula that several families share.

use wilks_plan::Arithmetic::{Divide, Multiply};
use wilks_plan::Function;

use super::Information;
use crate::graph::Node;

/// The Euler-Mascheroni constant γ.
pub const EULER: f64 = 0.577_215_664_901_532_9;

/// ½ ln 2π.
pub const LN_ROOT_TAU: f64 = 0.918_938_533_204_672_8;

/// π / √6, the standard deviation of a standard Gumbel.
pub const GUMBEL_SD: f64 = 1.282_549_830_161_864;

/// π / √3, the standard deviation of a standard logistic.
pub const LOGISTIC_SD: f64 = 1.813_799_364_234_217_8;

/// A scalar for which ∞ is a proper value, as a number that the formulas cannot tell from it.
pub fn capped(value: Node) -> Node {
    const CAP: f64 = 1e100;
    if value.rows().is_some() { value } else { value.greater(CAP).select(CAP, value) }
}

/// ln(1 − exp(−h)) from ln h, exact even where h underflows. The series is good to 1e-17.
pub fn ln_1m_exp_minus(ln_h: Node) -> Node {
    let h = ln_h.exp();
    let series = ln_h - 0.5 * h + h.square() * (1.0 / 24.0 - h.square() * (1.0 / 2880.0));
    h.less(0.01).select(series, (-h).ln_1m_exp())
}

/// The cumulative hazard −ln(1 − p) at the quantile for p.
pub fn hazard_at(p: Node) -> Node {
    -(-p).ln_1p()
}

/// (ln Γ(1 − x) − γx) / x², which near 0 is Σ ζ(k) xᵏ⁻² / k over k ≥ 2 (DLMF 5.7.3).
pub fn ln_gamma_bend(x: Node) -> Node {
    const ZETA: [f64; 11] = [
        1.644_934_066_848_226_4,
        1.202_056_903_159_594_2,
        1.082_323_233_711_138_1,
        1.036_927_755_143_37,
        1.017_343_061_984_449_2,
        1.008_349_277_381_923,
        1.004_077_356_197_944_4,
        1.002_008_392_826_082_1,
        1.000_994_575_127_818,
        1.000_494_188_604_119_4,
        1.000_246_086_553_308,
    ];
    let terms = (2..13).zip(ZETA).map(|(k, zeta)| zeta / f64::from(k));
    let series = terms.rev().fold(Node::from(0.0), |rest, term| term + x * rest);
    x.magnitude().less(1.0 / 32.0).select(series, ((1.0 - x).ln_gamma() - EULER * x) / x.square())
}

/// √(Γ(1 − 2x) − Γ(1 − x)²) / |x|, smooth through 0: the sd of a standard GEV with shape x.
pub fn extreme_value_sd(x: Node) -> Node {
    let bend = 4.0 * ln_gamma_bend(2.0 * x) - 2.0 * ln_gamma_bend(x);
    (1.0 - x).ln_gamma().exp() * (bend * (x.square() * bend).exp_m1_over_x()).sqrt()
}

/// ψ′(x) − 1/x, without the cancellation.
pub fn trigamma_excess(x: Node) -> Node {
    Node::second_derivative(Function::StirlingRemainder, x) + 0.5 / x.square()
}

/// a / b, where a cancels if b was written as a / m or a × r.
pub fn ratio(a: Node, b: Node) -> Node {
    match (b.as_arithmetic(Divide), b.as_arithmetic(Multiply)) {
        (Some([top, mean]), _) if top == a => mean,
        (_, Some([p, q])) if p == a => q.recip(),
        (_, Some([p, q])) if q == a => p.recip(),
        _ => a / b,
    }
}

/// The mean and total of two shapes, if they were written as mean × total and (1 − mean) × total.
pub fn mean_and_total(a: Node, b: Node) -> Option<[Node; 2]> {
    let [p, q] = a.as_arithmetic(Multiply)?;
    [[p, q], [q, p]].into_iter().find(|&[mean, total]| (1.0 - mean) * total == b)
}

/// The information in a positive argument, given that in its logarithm.
pub fn log_information(argument: Node, weight: Node) -> Information {
    match argument.stable_ln() {
        Some(ln) => Information::of(ln, weight),
        None => Information::of(argument, weight / argument.square()),
    }
}

/// The information of so many trials in their probability.
pub fn trial_information(trials: Node, p: Node) -> Information {
    match (p.as_logistic(), p.stable_ln()) {
        (Some(logit), _) => Information::of(logit, trials * (p * (1.0 - p))),
        (_, Some(_)) if p.is_probability() => Information::of(p.logit(), trials * (p * (1.0 - p))),
        _ => Information::of(p, trials / (p * (1.0 - p))),
    }
}

/// The forms of a probability in which its log and that of its complement are both concave:
/// itself, and its logit, probit and complementary log-log.
pub fn probability_links(p: Node) -> Vec<Node> {
    let probit = p.ln().as_call(Function::LnNormalCdf).map(|[z]| z);
    [p, p.logit(), (-(1.0 - p).ln()).ln()].into_iter().chain(probit).collect()
}
