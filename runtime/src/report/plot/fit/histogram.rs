//! A histogram with the fitted density, or with the fitted probabilities of counts.

use super::sample::{Row, grid, thinned, total_weight};
use super::series::Series;
use crate::report::plot::panel::{Axis, BLUE, Mark, Panel, RED, extent};
use crate::report::plot::ruler::{round_step, widened};
use crate::report::text::count;

const MOST_BINS: f64 = 60.0;

/// Values more than this many times the central 80% beyond it are off the axis.
const FENCE: f64 = 4.0;

/// Equal bins, each of which includes its left edge.
struct Bins {
    start: f64,
    width: f64,
    count: usize,
}

impl Bins {
    fn new(rows: &[Row], is_discrete: bool) -> Self {
        let mut sample = thinned(rows, 10_000);
        sample.sort_by(|a, b| a.upper.total_cmp(&b.upper));
        let total = total_weight(&sample);
        let [low, first, third, high] = [0.1, 0.25, 0.75, 0.9].map(|share| {
            let mut passed = 0.0;
            let reached = sample.iter().find(|row| {
                passed += row.weight;
                passed >= share * total
            });
            reached.map_or(0.0, |row| row.upper)
        });
        let reach = match FENCE * (high - low) {
            reach if is_discrete => reach.max(MOST_BINS / 2.0),
            0.0 => f64::INFINITY,
            reach => reach,
        };
        let near =
            rows.iter().map(|row| row.upper).filter(|y| (low - reach..=high + reach).contains(y));
        let ends = extent(near).unwrap_or_default();
        let [least, most] = if is_discrete && ends[1].abs() < 1e13 { ends } else { widened(ends) };

        // Freedman and Diaconis's width, 2 IQR / ∛n, but narrow enough to show two modes, and round.
        let (span, n) = (most - least, total.max(rows.len() as f64));
        let wanted = (2.0 * (third - first) / n.cbrt()).min(span / n.sqrt().max(5.0));
        let rounded = round_step((wanted / 1.5).max(span / MOST_BINS).max(1e-290));
        // Values recorded to a unit would fill narrower bins in turns.
        let gaps = sample.windows(2).map(|pair| pair[1].upper - pair[0].upper);
        let unit = gaps.filter(|&gap| gap > 0.0).fold(span / 5.0, f64::min);
        let width = match is_discrete {
            true if span < MOST_BINS * 2.0 / 3.0 => 1.0,
            true => rounded.max(1.0),
            false => rounded.max(round_step((0.999 * unit).max(rounded))),
        };
        let start = (least / width).floor() * width;
        let spanned = (most - start) / width;
        let count = if is_discrete { spanned.floor() + 1.0 } else { (spanned - 1e-9).ceil() };
        Self { start, width, count: count.clamp(1.0, 2.0 * MOST_BINS) as usize }
    }

    fn edges(&self) -> Vec<f64> {
        (0..=self.count).map(|bin| self.start + bin as f64 * self.width).collect()
    }

    /// The weight in each bin, and that in none. The last bin of a density includes its right edge.
    fn tally(&self, rows: &[Row], is_discrete: bool) -> (Vec<f64>, f64) {
        let (mut weights, mut outside) = (vec![0.0; self.count], 0.0);
        let end = self.count as f64 + if is_discrete { 0.0 } else { 1e-6 };
        for row in rows {
            match (row.upper - self.start) / self.width + 1e-9 {
                at if (0.0..end).contains(&at) => {
                    weights[(at as usize).min(self.count - 1)] += row.weight
                }
                _ => outside += row.weight,
            }
        }
        (weights, outside)
    }
}

pub(super) fn panel(series: &Series) -> Panel {
    let is_discrete = series.is_discrete();
    let bins = Bins::new(&series.rows, is_discrete);
    let ((weights, outside), edges) = (bins.tally(&series.rows, is_discrete), bins.edges());
    let (shift, unit) = if is_discrete { (0.5, 1.0) } else { (0.0, bins.width) };
    let total = total_weight(&series.rows);
    let bar = |(edges, weight): (&[f64], &f64)| {
        [edges[0] - shift, edges[1] - shift, weight / total / unit]
    };
    let bars: Vec<_> = edges.windows(2).zip(&weights).map(bar).collect();

    let fitted = match is_discrete {
        true => {
            let below: Vec<_> = edges.iter().map(|edge| edge - 1.0).collect();
            let [_, cdf] = averages(series, &below);
            let point =
                |(bar, cdf): (&[f64; 3], &[f64])| [bar[0].midpoint(bar[1]), cdf[1] - cdf[0]];
            Mark::Markers(bars.iter().zip(cdf.windows(2)).map(point).collect())
        }
        false => {
            let points = grid([edges[0], edges[bins.count]], 300);
            let [density, _] = averages(series, &points);
            // A density may have no bound, as a Gamma's at 0.
            let top = 3.0 * bars.iter().map(|bar| bar[2]).fold(0.0, f64::max);
            let point = |(x, y): (f64, f64)| [x, if y <= top { y } else { f64::NAN }];
            Mark::Line(points.into_iter().zip(density).map(point).collect())
        }
    };
    let height = if is_discrete { "probability" } else { "density" };
    let mut panel = Panel::new(Axis::new(series.name()).whole_if(is_discrete), Axis::new(height));
    panel.add("observed", BLUE, Mark::Bars(bars));
    panel.add(series.fitted_label(), RED, fitted);
    panel.note = (outside > 0.0)
        .then(|| format!("Off the axis: {} of {} observations.", count(outside), count(total)));
    panel
}

/// The fitted density and cdf at each point, averaged over rows.
fn averages(series: &Series, points: &[f64]) -> [Vec<f64>; 2] {
    let rows = series.representatives();
    let [mut density, cdf] = series.curves(&rows, points);
    density.iter_mut().for_each(|value| *value = value.exp());
    let total = total_weight(&rows);
    [density, cdf].map(|values| {
        let terms = |at: usize| rows.iter().zip(values[at..].iter().step_by(points.len()));
        let sum = |at| terms(at).map(|(row, value)| row.weight * value).sum::<f64>();
        (0..points.len()).map(|at| sum(at) / total).collect()
    })
}
