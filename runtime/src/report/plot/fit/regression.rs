//! Observations whose distribution varies: against their one covariate, or their fitted values.

use super::band::{self, Estimate};
use super::sample::{Row, grid, total_weight};
use super::series::{Covariates, Series};
use crate::Column;
use crate::report::plot::panel::{Axis, BLUE, GREY, Mark, Panel, RED, Ticks, extent};

const STEPS: usize = 300;

/// What sums up a row's distribution: its mean or, in a family that has none, its median.
#[derive(Clone, Copy)]
enum Centre {
    Mean,
    Median,
}

impl Centre {
    fn label(self) -> &'static str {
        match self {
            Self::Mean => "fitted mean",
            Self::Median => "fitted median",
        }
    }
}

pub(super) fn axis_of(name: &str, column: &Column) -> Axis {
    match column.is_date() {
        true => Axis::new(name).ticks(Ticks::Dates),
        false => Axis::new(name).whole_if(column.values().iter().all(|value| value.fract() == 0.0)),
    }
}

pub(super) fn panel(series: &Series, covariates: &Covariates) -> Panel {
    let (model, rows) = (series.fit.model(), &series.rows);
    let means = series.run(|own| &own.mean, rows, None).swap_remove(0);
    let centre =
        if means.iter().all(|mean| mean.is_finite()) { Centre::Mean } else { Centre::Median };

    // Counts out of differing numbers of trials are shown as proportions.
    let trials = covariates.ceiling.filter(|_| series.is_discrete());
    let size = |row: &Row| trials.map_or(1.0, |data| model.column(data)[row.index as usize]);
    let per = trials.map(|data| format!(" / {}", model.plan().data[data].name));
    let y = Axis::new(series.name() + &per.unwrap_or_default());
    let observed = |(row, x): (&Row, f64)| ([x, row.upper / size(row)], row.weight * size(row));

    let is_truncated = covariates.entry.is_some() || covariates.ceiling != trials;
    if let &[data] = &covariates.others[..]
        && let Some(column) = model.declared_column(data)
        && series.statements.iter().all(|own| own.distribution == series.statements[0].distribution)
        && !is_truncated
    {
        let x = || rows.iter().map(|row| column.values()[row.index as usize]);
        let mut panel = Panel::new(axis_of(&model.plan().data[data].name, column), y);
        add_observed(&mut panel, rows, rows.iter().zip(x()).map(observed).collect());
        let curve = curve(series, centre, data, trials, extent(x()).unwrap_or_default());
        band::add(&mut panel, centre.label(), &curve);
        return panel;
    }

    let fitted = match centre {
        Centre::Mean => means,
        Centre::Median => series.quantiles(rows, 0.5),
    };
    let x = || rows.iter().zip(&fitted).map(|(row, fitted)| fitted / size(row));
    let mut panel = Panel::new(Axis::new(centre.label()), y);
    add_observed(&mut panel, rows, rows.iter().zip(x()).map(observed).collect());
    let ends = extent(x()).unwrap_or_default();
    panel.add("observed = fitted", RED, Mark::Line(ends.map(|end| [end; 2]).into()));
    panel
}

/// Adds the points. Many noughts and ones show little, so their means in groups go with them.
fn add_observed(panel: &mut Panel, rows: &[Row], points: Vec<([f64; 2], f64)>) {
    let groups = (total_weight(rows) / 15.0).min(12.0).floor();
    if groups < 3.0 || points.iter().any(|&([_, y], _)| y != 0.0 && y != 1.0) {
        return panel.add("observed", BLUE, Mark::Points(points));
    }
    let mut sorted = points;
    sorted.sort_unstable_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    let (total, mut passed) = (sorted.iter().map(|point| point.1).sum::<f64>(), 0.0);
    let mut sums = vec![[0.0; 3]; groups as usize + 1];
    for tied in sorted.chunk_by(|a, b| a.0[0] == b.0[0]) {
        let sum = &mut sums[(passed / total * groups) as usize];
        for &([x, y], weight) in tied {
            *sum = [sum[0] + weight * x, sum[1] + weight * y, sum[2] + weight];
            passed += weight;
        }
    }
    let means = sums.iter().map(|[x, y, weight]| [x / weight, y / weight]).collect();
    panel.add("observed", GREY, Mark::Points(sorted));
    panel.add("means of groups", BLUE, Mark::Markers(means));
}

/// The centre of the distribution over a `range` of the covariate `data`, for one trial.
fn curve(
    series: &Series,
    centre: Centre,
    data: usize,
    trials: Option<usize>,
    range: [f64; 2],
) -> Vec<Estimate> {
    let (fit, statement) = (series.fit, series.statements[0]);
    // An indicator has no values between its two.
    let is_indicator = fit.model().column(data).iter().all(|&x| x == 0.0 || x == 1.0);
    let x = grid(range, if is_indicator { 1 } else { STEPS });
    let one_trial = trials.map(|trials| (trials, vec![1.0; x.len()]));
    let given = [(data, x.clone())].into_iter().chain(one_trial).collect();
    let model = fit.model().on_grid(statement.rows, series.rows[0].index as usize, given);
    let mut evaluator = model.evaluator(fit.options().settings());
    let mut run = |point: &[f64], share: Option<f64>| {
        let program = if share.is_some() { &statement.quantile } else { &statement.mean };
        let shares = share.map(|share| vec![share; x.len()]);
        evaluator
            .columns(program, Some(statement.rows), point, None, shares.as_deref())
            .swap_remove(0)
    };
    let share = matches!(centre, Centre::Median).then_some(0.5);
    let [values, least, greatest] = [share, Some(0.0), Some(1.0)].map(|own| run(fit.point(), own));
    let errors = band::standard_errors(fit, |point| run(point, share));
    let estimate = |at: usize| {
        let se = errors.as_ref().map_or(f64::NAN, |errors| errors[at]);
        band::confined(x[at], values[at], se, [least[at], greatest[at]])
    };
    (0..x.len()).map(estimate).collect()
}
