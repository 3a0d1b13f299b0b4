//! The work on data alone: derived constants and columns, and the checks.

use wilks_plan::{Check, Derivation, Load, Operand, Program, Source};

use super::binding::Binding;
use super::compiled::Item;
use super::frame::{Frame, Needs};
use super::screening;
use super::sweep::Sweep;
use crate::program::Slots;
use crate::{Error, ErrorKind, Result};

impl Binding<'_> {
    pub(super) fn derive(&mut self, derivation: &Derivation) -> Result<()> {
        match *derivation {
            Derivation::Level { data, ref name, constant } => {
                let Item::Factor(factor) = &self.items[data] else {
                    unreachable!("the compiler checked")
                };
                let what = || format!("level of `{}`,", self.plan.data[data].name);
                let code = factor.levels().iter().position(|level| level == name);
                self.constants[constant] = code.ok_or_else(|| {
                    Error::unknown(ErrorKind::Data, &what(), name, factor.levels())
                })? as f64;
                if self.store.columns[data].is_empty() {
                    self.store.columns[data] = factor
                        .codes()
                        .iter()
                        .map(|&code| f64::from(code))
                        .collect::<Vec<_>>()
                        .into();
                }
            }
            Derivation::Constant { rows, ref program, constant } => {
                self.constants[constant] = self.scalar(program, rows)
            }
            Derivation::Column { rows, ref program, column, .. } => {
                self.store.columns[column] = match (program.outputs[0], &program.sources[..]) {
                    (Operand::Source(_), &[Source::Column(same)]) => {
                        self.store.columns[same].clone()
                    }
                    _ => self.data_columns(program, Some(rows), true).swap_remove(0).into(),
                };
            }
            Derivation::Checks { .. } => self.check(derivation)?,
        }
        Ok(())
    }

    /// Fails if `derivation` is some checks, and one of them does not hold.
    pub(super) fn check(&self, derivation: &Derivation) -> Result<()> {
        match *derivation {
            Derivation::Checks { rows, ref failures, ref by_row, ref checks, .. }
                if self.scalar(failures, rows) != 0.0 =>
            {
                screening::values(self.plan, &self.items, &[])?;
                Err(self.failure(checks, &self.data_columns(by_row, rows, true), rows.is_some()))
            }
            _ => Ok(()),
        }
    }

    /// Runs the steps of a program of data alone that come before its sweep.
    pub(super) fn begin(&self, program: &Program, statistics: &[f64]) -> Slots {
        let mut slots = Slots::new(self.compiled.kernels);
        slots.begin(program, |load| match load {
            Load::Constant(constant) => self.constants[constant],
            Load::Statistic(statistic) => statistics[statistic],
            _ => unreachable!("a program of data does not load {load:?}"),
        });
        slots
    }

    /// The slots of a program of data alone, after its sweep over `frame`.
    pub(super) fn reduce(
        &self,
        program: &Program,
        frame: &Frame,
        statistics: &[f64],
        parallel: bool,
    ) -> Slots {
        let mut slots = self.begin(program, statistics);
        let mut folds = Vec::new();
        Sweep { parallel, ..Sweep::new(self, program, &slots, frame) }.reduce(
            0,
            &mut folds,
            &|_, _| {},
        );
        slots.finish(program, &folds);
        slots
    }

    /// Every row of a row set, or one row for a scalar, with what `program` reads.
    pub(super) fn whole_frame(&self, program: &Program, rows: Option<usize>) -> Frame {
        Frame::in_place(
            self,
            &Needs::of(self, [program]),
            rows.map_or(1, |rows| self.lengths[rows]),
            None,
        )
    }

    fn scalar(&self, program: &Program, rows: Option<usize>) -> f64 {
        match rows {
            None => match (&program.loads[..], &program.before[..]) {
                (&[Load::Number(number)], []) => number,
                _ => self.begin(program, &[]).output(program, 0),
            },
            Some(_) => {
                self.reduce(program, &self.whole_frame(program, rows), &[], true).output(program, 0)
            }
        }
    }

    pub(super) fn data_columns(
        &self,
        program: &Program,
        rows: Option<usize>,
        parallel: bool,
    ) -> Vec<Vec<f64>> {
        let (slots, frame) = (self.begin(program, &[]), self.whole_frame(program, rows));
        Sweep { parallel, ..Sweep::new(self, program, &slots, &frame) }.collect()
    }

    /// The error for the first row that fails a check, from whether each holds and its value.
    fn failure(&self, checks: &[Check], by_row: &[Vec<f64>], has_rows: bool) -> Error {
        let failures = checks.iter().zip(by_row.chunks(2)).filter_map(|(check, columns)| {
            columns[0]
                .iter()
                .position(|&holds| holds != 1.0)
                .map(|row| (row, check, columns[1][row]))
        });
        let Some((row, check, value)) = failures.min_by_key(|failure| failure.0) else {
            unreachable!("some check failed")
        };
        let place = match check.data.map(|data| &self.items[data]) {
            Some(Item::Column(column)) => format!(" in {}", column.locate(row)),
            Some(Item::Factor(factor)) => format!(" in {}", factor.locate(row)),
            _ if has_rows && by_row[0].len() > 1 => format!(" in row {}", row + 1),
            _ => String::new(),
        };
        let value = format!("{value:?}");
        Error::data(format!(
            "`{}` is {}{place}, {}",
            check.subject,
            value.trim_end_matches(".0"),
            check.problem
        ))
    }
}
