//! A nonparametric survival curve, with the fitted one.

use super::nonparametric::{deconvolved, kaplan_meier, turnbull};
use super::sample::{Row, grid, total_weight};
use super::series::Series;
use crate::report::plot::panel::{Axis, BLUE, Mark, Panel, RED, extent};
use crate::report::plot::ruler::widened;

const STEPS: usize = 240;

/// The axis ends a little after both curves have fallen below this.
const NEGLIGIBLE: f64 = 0.004;

pub(super) fn panel(series: &Series) -> Panel {
    let (rows, covariates) = (&series.rows, series.covariates());
    let is_delay = rows.iter().any(|row| row.exposure > 0.0);
    let is_right_censored = rows.iter().all(|row| row.is_exact() || row.upper == f64::INFINITY);
    let late = covariates.entry.filter(|_| is_right_censored && !is_delay);
    let entries = late.map(|data| series.fit.model().column(data));
    let entry = |row: &Row| entries.map_or(f64::NEG_INFINITY, |times| times[row.index as usize]);
    let representatives = series.representatives();
    let is_positive = series.quantiles(&representatives, 0.0).iter().all(|&start| start >= 0.0);
    let least = if is_positive { 0.0 } else { f64::NEG_INFINITY };
    let (label, mut observed) = match () {
        () if is_delay => ("nonparametric estimate", deconvolved(rows, least)),
        () if series.is_exact() => ("observed", kaplan_meier(rows, entry)),
        () if is_right_censored => ("Kaplan-Meier estimate", kaplan_meier(rows, entry)),
        () => ("Turnbull estimate", turnbull(rows)),
    };

    let [first, last] = range(series, &representatives, &observed);
    observed.retain(|&[time, _]| time <= last);
    // Nothing is known of where the probability below a left-censored value lies.
    if observed.first().is_some_and(|point| point[0] >= first) {
        observed.insert(0, [first, 1.0]);
    }
    observed.retain(|&[time, _]| time >= first);

    let name = series.name();
    let x = Axis::new(&name).whole_if(series.is_discrete());
    let mut panel =
        Panel::new(x, Axis::new("probability of a greater value").reaching(&[0.0, 1.0]));
    panel.add(label, BLUE, Mark::Line(observed));
    let fitted = fitted(series, &representatives, [first, last], entry);
    panel.add(series.fitted_label(), RED, Mark::Line(fitted));
    if covariates.ceiling.is_some() && !series.is_discrete() || covariates.entry != late {
        panel.note =
            Some("Both curves are of the sample as truncated, not of the population.".into());
    }
    panel
}

/// From the start of the support, if that is near, to the end of the data or of all probability.
fn range(series: &Series, rows: &[Row], observed: &[[f64; 2]]) -> [f64; 2] {
    let quantiles = |share| extent(series.quantiles(rows, share));
    let [mut first, mut last] = extent(observed.iter().map(|point| point[0])).unwrap_or_default();
    let spent = observed.iter().find(|point| point[1] < NEGLIGIBLE).map(|point| point[0]);
    if let (Some(spent), Some([_, fitted])) = (spent, quantiles(1.0 - NEGLIGIBLE)) {
        last = last.min(first + 1.1 * (spent.max(fitted) - first));
    }
    if observed.first().is_some_and(|point| point[0] == f64::NEG_INFINITY) {
        let early = quantiles(0.05).map_or(first, |[early, _]| early);
        first = early.max(first - (last - first) / 4.0).min(first);
    }
    let start = quantiles(0.0).map(|[start, _]| start - f64::from(series.is_discrete()));
    widened([start.filter(|&start| first - start < last - first).unwrap_or(first), last])
}

/// The mean survival of the rows. Each step is taken by those that have entered, so that with late
/// entry it estimates what the product limit does.
fn fitted(
    series: &Series,
    rows: &[Row],
    range: [f64; 2],
    entry: impl Fn(&Row) -> f64,
) -> Vec<[f64; 2]> {
    let mut times = grid(range, STEPS);
    if series.is_discrete() {
        times.iter_mut().for_each(|time| *time = time.floor());
        times.dedup();
    }
    let [_, cdf] = series.curves(rows, &times);
    let surviving = |at: usize, entered_by: f64| {
        let all = rows.iter().zip(cdf[at..].iter().step_by(times.len()));
        let entered = all.filter(|(row, _)| entry(row) <= entered_by);
        entered.map(|(row, cdf)| row.weight * (1.0 - cdf)).sum::<f64>()
    };
    let mut survival = surviving(0, f64::INFINITY) / total_weight(rows);
    let mut line = vec![[times[0], survival]];
    for at in 1..times.len() {
        if series.is_discrete() {
            line.push([times[at], survival]);
        }
        let [before, after] = [at - 1, at].map(|end| surviving(end, times[at - 1]));
        survival *= if before > 0.0 { after / before } else { 1.0 };
        line.push([times[at], survival]);
    }
    line
}
