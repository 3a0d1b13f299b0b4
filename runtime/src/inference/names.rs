//! What a name stands for: a parameter, an element of one, or a report.

use wilks_plan::{Order, Texture};

use crate::model::{Derivatives, Evaluator, Quantity, State};
use crate::optimize::Target;
use crate::{Error, ErrorKind, Model, Result};

impl Target {
    /// The target with this name, or an error that gives the nearest.
    pub(crate) fn find(model: &Model, name: &str) -> Result<Self> {
        if let Some(coordinate) = model.find(name) {
            return Ok(Self::Coordinate(coordinate));
        }
        let indexed = name.strip_suffix(']').and_then(|name| name.split_once('['));
        let (stem, index) = indexed.map_or((name, None), |(stem, index)| (stem, Some(index)));
        let reports = &model.plan().reports;
        let Some(report) = reports.iter().position(|report| report.name == stem) else {
            return Err(unknown(model, name));
        };
        let row = match (reports[report].formula.rows, index) {
            (None, None) => 0,
            (Some(rows), Some(index)) => find_row(model, rows, stem, index)?,
            (None, Some(_)) => {
                return Err(Error::usage(format!("`{stem}` is one number; drop the index")));
            }
            (Some(_), None) => {
                return Err(Error::usage(format!(
                    "`{stem}` is a column; name one row, as in `{stem}[0]`, or use `column`"
                )));
            }
        };
        Ok(Self::Report { report, row })
    }

    /// As [`Self::find`], but refuses what depends on a parameter that the fit left out.
    pub(crate) fn find_estimated(model: &Model, name: &str) -> Result<Self> {
        let target = Self::find(model, name)?;
        target.check_estimated(model, name).map(|()| target)
    }

    /// Fails if it depends on a parameter that no term uses, whose value is therefore arbitrary.
    pub(crate) fn check_estimated(self, model: &Model, name: &str) -> Result<()> {
        let Some(unused) = self.input_in(model, State::Unused) else { return Ok(()) };
        Err(Error::usage(format!(
            "`{name}` has no estimate, because the likelihood does not use `{}`; \
             give that a prior and call `fit`, or `fix` it",
            model.name(unused)
        )))
    }

    /// The coordinates that it may depend on.
    pub(crate) fn inputs<'m>(self, model: &'m Model) -> impl Iterator<Item = usize> + 'm {
        let (own, parameters) = match self {
            Self::Coordinate(coordinate) => (Some(coordinate), &[][..]),
            Self::Report { report, .. } => (None, &model.plan().reports[report].parameters[..]),
        };
        own.into_iter().chain(parameters.iter().flat_map(|&parameter| model.span(parameter)))
    }

    /// The first of its inputs that is in this state.
    pub(crate) fn input_in(self, model: &Model, state: State) -> Option<usize> {
        self.inputs(model).find(|&input| model.coordinates()[input].state == state)
    }

    /// Fails unless the fit could move it.
    pub(crate) fn check_varies(self, model: &Model, name: &str) -> Result<()> {
        let varies = |state| self.input_in(model, state).is_some();
        if varies(State::Free) || varies(State::Integer) {
            return Ok(());
        }
        Err(Error::usage(format!(
            "`{name}` is constant, being fixed, a baseline or free of parameters; \
             name something that the fit estimates"
        )))
    }

    /// The declared bounds, narrowed by any support edge. A report has none.
    pub(crate) fn bounds(self, model: &Model) -> [f64; 2] {
        match self {
            Self::Coordinate(coordinate) => {
                let coordinate = &model.coordinates()[coordinate];
                [coordinate.lower, coordinate.upper]
            }
            Self::Report { .. } => [f64::NEG_INFINITY, f64::INFINITY],
        }
    }

    pub(crate) fn texture(self, model: &Model) -> Texture {
        match self {
            Self::Coordinate(_) => Texture::Smooth,
            Self::Report { report, .. } => model.plan().reports[report].texture,
        }
    }

    /// Its value at a point.
    pub(crate) fn value_at(self, evaluator: &mut Evaluator, point: &[f64]) -> f64 {
        match self {
            Self::Coordinate(coordinate) => point[coordinate],
            Self::Report { report, row } => {
                let mut found = Derivatives::default();
                let quantity = Quantity::Report { report, row };
                evaluator.evaluate(quantity, point, Order::Value, &mut found);
                found.value
            }
        }
    }

    /// Its derivatives at a point, in the coordinates where they are not 0.
    pub(crate) fn slopes_at(self, evaluator: &mut Evaluator, point: &[f64]) -> Vec<(usize, f64)> {
        match self {
            Self::Coordinate(coordinate) => vec![(coordinate, 1.0)],
            Self::Report { report, row } => {
                let mut found = Derivatives::default();
                let quantity = Quantity::Report { report, row };
                evaluator.evaluate(quantity, point, Order::Gradient, &mut found);
                found.gradient.into_iter().enumerate().filter(|&(_, slope)| slope != 0.0).collect()
            }
        }
    }
}

/// A row's own name comes before its position, since levels may be numbers. Where they are, a
/// position is not accepted at all: `rate[2]` must not mean the third level when 2 is absent.
fn find_row(model: &Model, rows: usize, stem: &str, index: &str) -> Result<usize> {
    let count = model.row_count(rows);
    let position = index.trim().parse().ok().filter(|&row: &usize| row < count);
    let Some(names) = model.row_names(rows) else {
        return position.ok_or_else(|| {
            Error::usage(format!("`{stem}` has no row `{index}`; its {count} rows count from 0"))
        });
    };
    let position = position.filter(|_| names.iter().all(|name| name.parse::<f64>().is_err()));
    names.iter().position(|name| name == index).or(position).ok_or_else(|| {
        let known = names.iter().map(|name| format!("{stem}[{name}]"));
        Error::unknown(ErrorKind::Usage, "name", &format!("{stem}[{index}]"), known)
    })
}

fn unknown(model: &Model, name: &str) -> Error {
    let plan = model.plan();
    let vector = plan.parameters.iter().position(|parameter| parameter.name == name);
    if let Some(first) = vector.and_then(|parameter| model.span(parameter).next()) {
        let element = model.name(first);
        return Error::usage(format!(
            "`{name}` is a vector; name one element, such as `{element}`"
        ));
    }
    let coordinates = (0..model.coordinates().len()).map(|coordinate| model.name(coordinate));
    let reports = plan.reports.iter().map(|report| report.name.as_str());
    Error::unknown(ErrorKind::Usage, "name", name, coordinates.chain(reports))
}
