//! The statements that observe one quantity, with their rows and fitted distributions.

use wilks_plan::{Form, Measure, Observation, Program};

use super::sample::{Row, thinned};
use crate::Fit;
use crate::inference::Seen;

/// How many rows stand for all in an average of their distributions.
const AVERAGED_ROWS: usize = 1000;

/// Picks one of a statement's programs.
pub(super) type Pick = fn(&Observation) -> &Program;

/// Statements on the same rows that share a left or right side, as the branches for events and
/// for censored times do.
pub(super) struct Series<'f, 'a> {
    pub fit: &'f Fit<'a>,
    pub statements: Vec<&'static Observation>,
    /// At least one, in order of statement.
    pub rows: Vec<Row>,
}

/// The declared data that a series' distribution uses, by the part that they play.
#[derive(Default)]
pub(super) struct Covariates {
    /// The column that is the lower end of the support: the time of a late entry.
    pub entry: Option<usize>,
    /// The column that is the upper end of the support: a number of trials, or a limit.
    pub ceiling: Option<usize>,
    /// The rest that vary.
    pub others: Vec<usize>,
}

/// A left side without the dots of an open end.
fn stem(statement: &Observation) -> &str {
    statement.subject.trim_matches(['.', '=', ' '])
}

fn distinct(texts: Vec<&str>) -> String {
    let firsts = (0..texts.len()).filter(|&at| !texts[..at].contains(&texts[at]));
    firsts.map(|at| texts[at]).collect::<Vec<_>>().join(", ")
}

impl<'f, 'a> Series<'f, 'a> {
    pub fn all(fit: &'f Fit<'a>) -> Vec<Self> {
        let (mut all, mut evaluator) = (Vec::<Self>::new(), fit.evaluator());
        for statement in &fit.model().plan().observations {
            let seen = Seen::new(fit.model(), &mut evaluator, statement);
            if seen.rows().next().is_none() {
                continue;
            }
            let is_alike = |other: &&Observation| {
                (other.rows, other.measure) == (statement.rows, statement.measure)
                    && (other.distribution == statement.distribution
                        || stem(other) == stem(statement))
            };
            let known = all.iter().position(|series| series.statements.iter().any(is_alike));
            let at = known.unwrap_or_else(|| {
                all.push(Self { fit, statements: Vec::new(), rows: Vec::new() });
                all.len() - 1
            });
            let Self { statements, rows, .. } = &mut all[at];
            rows.extend(seen.rows().map(|index| {
                let (lower, upper) = (seen.lower[index], seen.upper[index]);
                let includes_lower = statement.measure == Measure::Discrete && lower < upper;
                Row {
                    statement: statements.len() as u32,
                    index: index as u32,
                    lower: lower - f64::from(includes_lower),
                    upper,
                    exposure: seen.exposure[index],
                    weight: seen.frequency[index],
                }
            }));
            statements.push(statement);
        }
        all
    }

    /// What is observed, as typed. Where some values are exact, the others' limits go unnamed.
    pub fn name(&self) -> String {
        if self.rows.iter().any(|row| row.exposure > 0.0) {
            return "delay".to_owned();
        }
        let has_exact = self.statements.iter().any(|own| own.form == Form::Exact);
        let named = self.statements.iter().filter(|own| !has_exact || own.form == Form::Exact);
        distinct(named.map(|own| stem(own)).collect())
    }

    /// What it is drawn from, as typed.
    pub fn distribution(&self) -> String {
        distinct(self.statements.iter().map(|own| own.distribution.as_str()).collect())
    }

    pub fn is_discrete(&self) -> bool {
        self.statements[0].measure == Measure::Discrete
    }

    pub fn is_exact(&self) -> bool {
        self.rows.iter().all(Row::is_exact)
    }

    /// Whether an exact value of a continuous series has a probability, not a density.
    pub fn has_atoms(&self) -> bool {
        !self.is_discrete() && self.run(|own| &own.is_density, &self.rows, None)[0].contains(&0.0)
    }

    /// The outputs of a program on each of some `rows`, which are in order of statement.
    pub fn run(&self, pick: Pick, rows: &[Row], argument: Option<&[f64]>) -> Vec<Vec<f64>> {
        let mut outputs = vec![Vec::new(); pick(self.statements[0]).outputs.len()];
        let mut evaluator = self.fit.evaluator();
        for rows in rows.chunk_by(|a, b| a.statement == b.statement) {
            let statement = self.statements[rows[0].statement as usize];
            let indices: Vec<u32> = rows.iter().map(|row| row.index).collect();
            let argument = argument.map(|all| &all[outputs[0].len()..][..rows.len()]);
            let (set, point) = (Some(statement.rows), self.fit.point());
            let found = evaluator.columns(pick(statement), set, point, Some(&indices), argument);
            outputs.iter_mut().zip(found).for_each(|(output, found)| output.extend(found));
        }
        outputs
    }

    pub fn quantiles(&self, rows: &[Row], share: f64) -> Vec<f64> {
        self.run(|own| &own.quantile, rows, Some(&vec![share; rows.len()])).swap_remove(0)
    }

    /// Rows whose distributions, by their weights, average to that of the series.
    pub fn representatives(&self) -> Vec<Row> {
        let statements = self.rows.chunk_by(|a, b| a.statement == b.statement);
        let thin = |rows: &[Row]| {
            let varies = self.statements[rows[0].statement as usize].varies_by_row;
            thinned(rows, if varies { AVERAGED_ROWS } else { 1 })
        };
        statements.flat_map(thin).collect()
    }

    /// The log-density and the cdf of each row, at each of `points` in turn.
    pub fn curves(&self, rows: &[Row], points: &[f64]) -> [Vec<f64>; 2] {
        let repeated: Vec<Row> = rows.iter().flat_map(|&row| vec![row; points.len()]).collect();
        let outputs = self.run(|own| &own.curve, &repeated, Some(&points.repeat(rows.len())));
        outputs.try_into().expect("`curve` has two outputs")
    }

    /// The legend's entry for the fitted distribution.
    pub fn fitted_label(&self) -> &'static str {
        match self.statements.iter().any(|statement| statement.varies_by_row) {
            true => "fitted, averaged over rows",
            false => "fitted",
        }
    }

    pub fn covariates(&self) -> Covariates {
        let mut used: Vec<_> = self.statements.iter().flat_map(|own| &own.covariates).collect();
        used.sort_unstable();
        used.dedup();
        let probes = thinned(&self.rows, 64);
        let [least, greatest] = [0.0, 1.0].map(|share| self.quantiles(&probes, share));
        let mut covariates = Covariates::default();
        for &data in used {
            let Some(column) = self.fit.model().declared_column(data) else {
                covariates.others.push(data);
                continue;
            };
            let value = |row: &Row| column.values()[row.index as usize];
            let equals =
                |ends: &[f64]| probes.iter().zip(ends).all(|(row, &end)| value(row) == end);
            match () {
                () if self.rows.iter().all(|row| value(row) == value(&self.rows[0])) => {}
                () if equals(&least) => covariates.entry = Some(data),
                () if equals(&greatest) => covariates.ceiling = Some(data),
                () => covariates.others.push(data),
            }
        }
        covariates
    }
}
