//! New responses drawn from a fit.

use rand::distr::Open01;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks_plan::{Form, Observation};

use super::Fit;
use super::observed::Seen;
use crate::model::Settings;
use crate::{Error, ErrorKind, Model, Result};

impl<'a> Fit<'a> {
    /// The model on responses drawn from this fit, with other data held as it is. A row of weight w
    /// becomes w rows, each with its own draw. Read the draws with [`Model::response`].
    ///
    /// # Errors
    /// `Usage` if the model has `loglik +=`, which cannot be drawn from, or a censored value,
    /// whose censoring scheme is unknown. It also fails on a weight that is not whole.
    pub fn simulate(&self, seed: u64) -> Result<Model<'a>> {
        self.check_unmixed("simulate")?;
        let observations = &self.model.plan().observations;
        if observations.is_empty() {
            return Err(Error::usage(
                "`simulate` has no distribution to draw from; write the likelihood with `~`",
            ));
        }
        let columns: Vec<_> = observations.iter().map(response_column).collect::<Result<_>>()?;
        let model = self.model.expanded()?;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut responses = Vec::<(usize, Vec<f64>)>::new();
        self.options().install(|| {
            let mut evaluator = model.evaluator(self.options().settings());
            for (observation, column) in observations.iter().zip(columns) {
                let seen = Seen::new(&model, &mut evaluator, observation);
                let rows: Vec<u32> = seen.rows().map(|row| row as u32).collect();
                let shares: Vec<f64> = rows.iter().map(|_| random.sample(Open01)).collect();
                let (quantile, set) = (&observation.quantile, Some(observation.rows));
                let draws =
                    evaluator.columns(quantile, set, self.point(), Some(&rows), Some(&shares));
                if !responses.iter().any(|(other, _)| *other == column) {
                    responses.push((column, model.column(column).to_vec()));
                }
                for (_, values) in responses.iter_mut().filter(|(other, _)| *other == column) {
                    rows.iter()
                        .zip(&draws[0])
                        .for_each(|(&row, &draw)| values[row as usize] = draw);
                }
            }
            Ok(())
        })?;
        model.with_responses(responses)
    }
}

fn response_column(observation: &Observation) -> Result<usize> {
    let subject = &observation.subject;
    observation.response.filter(|_| observation.form == Form::Exact).ok_or_else(|| {
        Error::usage(format!(
            "`simulate` does not know the scheme by which `{subject}` was censored; \
             use `bootstrap`, or draw with a `report` of `quantile`"
        ))
    })
}

impl Model<'_> {
    /// The exact values on the left of `~`, named as typed there: `"y"`, or `"ln(y)"`. After
    /// [`Fit::simulate`] they are the draws. A row that no such statement observes is NaN.
    ///
    /// # Errors
    /// `Usage` if no statement has that left side.
    pub fn response(&self, subject: &str) -> Result<Vec<f64>> {
        let bare = |text: &str| text.split_whitespace().collect::<String>();
        let exact = || self.plan().observations.iter().filter(|found| found.form == Form::Exact);
        let mut evaluator = self.evaluator(Settings::default());
        let mut values = None;
        for observation in exact().filter(|found| bare(&found.subject) == bare(subject)) {
            let seen = Seen::new(self, &mut evaluator, observation);
            let values = values.get_or_insert_with(|| vec![f64::NAN; seen.lower.len()]);
            seen.rows().for_each(|row| values[row] = seen.lower[row]);
        }
        let known = exact().map(|observation| &observation.subject);
        values.ok_or_else(|| Error::unknown(ErrorKind::Usage, "response", subject, known))
    }
}
