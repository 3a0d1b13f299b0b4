//! The delay between two events that are each known to a window.

use super::censored::Checks;
use super::composite::{can_reach, ln_linear};
use super::convolution::Trapezoid;
use super::range::{Range, at_most, is_finite};
use crate::families::{Check, Contribution, Distribution, Window};

/// What `onset - exposure ~ of` adds. The caller adds the requirements on arguments, and the limits.
///
/// Times count from the start of the exposure window. The onset is then X + U, with U uniform on
/// that window, and it is X + U that an outermost truncation confines.
pub fn delay(
    of: &Distribution,
    onset: Window,
    exposure: Window,
    subject: &str,
) -> (Contribution, Vec<Check>) {
    let (times, exposed) = (Range::as_typed(onset), Range::as_typed(exposure));
    let seen = Range::new(times.lo - exposed.lo, times.hi - exposed.lo).filled();
    let (width, is_instant) = (exposed.width(), times.lo.equal(times.hi));
    let is_exact = is_instant.and(width.equal(0.0));
    let truncation = of.family().composite().and_then(|own| Some((own.truncates()?, own.range)));
    let (inner, limits) = truncation.unwrap_or((of, Range::everything()));

    let ln_convolved = |trapezoid: Trapezoid| {
        ln_linear(inner, Range::everything(), &|plain, range| trapezoid.ln_mean(plain, range))
    };
    let is_within = |limits: Range| at_most(limits.lo, seen.lo).and(at_most(seen.hi, limits.hi));
    // Taking the exposure from both ends would round a narrow window's width.
    let kept = seen.within(limits);
    let kept_width = is_within(limits).select(times.filled().width(), kept.width());
    let mut value = is_exact.select(
        inner.ln_density_of_checked(seen.lo),
        ln_convolved(Trapezoid::new(kept, kept_width, width)),
    );
    if truncation.is_some() {
        let is_kept = is_instant.select(is_within(limits), kept.is_occupied());
        let ln_total = ln_convolved(Trapezoid::new(limits, limits.width(), width));
        value = is_kept.select(value - ln_total, super::IMPOSSIBLE);
    }

    let mut checks = Checks { subject, list: Vec::new() };
    for end in [exposed.lo, exposed.hi] {
        let problem = "at one end of the exposure window, which must be finite; give both ends";
        checks.require(is_finite(end), end, problem);
    }
    checks.require_window(exposure, "the exposure window");
    checks.require_window(onset, "the onset window");
    let (delays, known) = (Range::new(seen.lo - width, seen.hi), limits.widest());
    let shown = is_finite(delays.hi).select(delays.hi, delays.lo);
    let is_possible = is_exact.or(can_reach(inner, delays));
    let problem = "at most, so the onset is not after the exposure; correct the windows";
    let is_after = seen.hi.greater(0.0).or(is_exact.and(seen.hi.equal(0.0)));
    let may_precede = can_reach(inner, Range::new(f64::NEG_INFINITY, 0.0));
    checks.require(is_after.or(may_precede), shown, problem);
    checks.require_support(inner, is_possible, shown);
    checks.require_value(inner, seen.lo, is_exact);
    checks.require_untruncated(is_instant.select(is_within(known), seen.overlaps(known)), shown);

    let is_density = is_exact.select(inner.is_density(seen.lo), is_instant);
    let contribution = Contribution {
        range: [delays.lo, delays.hi],
        exposure_width: width,
        is_density,
        edges: inner.edges(delays.lo, delays.hi),
        ..Contribution::plain(value)
    };
    (contribution, checks.list)
}
