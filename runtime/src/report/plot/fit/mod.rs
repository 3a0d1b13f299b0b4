//! Data against a fit: the picture that suits each observed series.

mod sample;

mod nonparametric;
mod series;

mod band;

mod histogram;
mod regression;
mod survival;

use series::Series;
use wilks_plan::Member;

use super::Plot;
use super::panel::{Axis, Panel};
use crate::{Error, ErrorKind, Fit, Result};

impl Fit<'_> {
    /// The data against the fit, with a panel for each observed series.
    ///
    /// | The series | Its panel |
    /// | --- | --- |
    /// | has one distribution | A histogram, with the fitted density or probabilities |
    /// | has one covariate, or time in an `ode` | The fitted mean against it, with a 95% band |
    /// | has more, or a factor | The observed against the fitted values |
    /// | is censored, or mixes points with a density | A nonparametric and the fitted survival curve |
    ///
    /// # Errors
    /// `Usage` if the model has no `~` on data.
    pub fn plot(&self) -> Result<Plot> {
        self.options().install(|| {
            let all = Series::all(self);
            let title = match &all[..] {
                [] => {
                    return Err(Error::usage(
                        "the model has no `~` on data, so there is no distribution to plot; \
                         plot a `profile`, or a `report` with `plot_column`",
                    ));
                }
                [only] => format!("{} ~ {}", only.name(), only.distribution()),
                _ => "Observed and fitted".to_owned(),
            };
            Ok(Plot::of(title, all.iter().map(panel).collect()))
        })
    }

    /// A `report` column, such as a forecast, with its 95% Wald band, against the declared column
    /// `against`. [`Plot::points`] adds the data.
    ///
    /// # Errors
    /// As for [`Fit::column`], and `Usage` if `against` is not a declared column of its length.
    pub fn plot_column(&self, name: &str, against: &str) -> Result<Plot> {
        let (model, column) = (self.model(), self.column(name)?);
        let members = model.plan().row_sets.iter().flat_map(|set| &set.members);
        let columns = members.filter_map(|member| match *member {
            Member::Data(data) => {
                Some((&model.plan().data[data].name, model.declared_column(data)?))
            }
            Member::Elements(_) => None,
        });
        let Some((_, x)) = columns.clone().find(|(declared, _)| *declared == against) else {
            let known = columns.map(|(declared, _)| declared);
            return Err(Error::unknown(ErrorKind::Usage, "column", against, known));
        };
        if x.len() != column.values.len() {
            let (rows, others) = (column.values.len(), x.len());
            return Err(Error::usage(format!(
                "`{name}` has length {rows} and `{against}` has {others}; \
                 plot it against a column that it is computed from"
            )));
        }
        let rows = x.values().iter().zip(&column.values).zip(&column.se);
        let mut curve: Vec<_> = rows.map(|((&x, &y), &se)| band::symmetric(x, y, se)).collect();
        curve.sort_by(|a, b| a.x.total_cmp(&b.x));
        let mut panel = Panel::new(regression::axis_of(against, x), Axis::new(name));
        band::add(&mut panel, name, &curve);
        Ok(Plot::of(format!("{name} against {against}"), vec![panel]))
    }
}

fn panel(series: &Series) -> Panel {
    let covariates = series.covariates();
    match () {
        () if !series.is_exact() => survival::panel(series),
        () if !covariates.others.is_empty() => regression::panel(series, &covariates),
        () if series.has_atoms() => survival::panel(series),
        () => histogram::panel(series),
    }
}
