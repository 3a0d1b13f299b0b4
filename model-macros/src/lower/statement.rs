//! Statements: branches, weights, terms of the user's own, and reports.

use wilks_plan::Role;

use super::hypothesis::Hypothesis;
use super::lowerer::{Branch, Lowerer, Outcome, Reported};
use super::notes::{Notes, Setting};
use super::value::{Binding, Value};
use super::{Report, Sampling, Statement};
use crate::families::{Check, Contribution};
use crate::graph::{Node, Rows};
use crate::syntax::{self, Definition, Expression, StatementKind, Total};

/// A statement before its weight and branches are known.
pub struct Term {
    pub text: String,
    pub role: Role,
    pub rows: Option<Rows>,
    pub contribution: Contribution,
    pub sampling: Option<Sampling>,
    /// The checks on the left side, where an integer parameter decides whether they apply.
    pub support: Vec<Check>,
}

impl<'t> Lowerer<'t> {
    pub fn statements(&mut self, statements: &'t [syntax::Statement]) {
        for statement in statements {
            self.is_incomplete |= self.statement(statement).is_err();
        }
    }

    fn statement(&mut self, statement: &'t syntax::Statement) -> Outcome<()> {
        use StatementKind::*;
        let place = statement.place;
        match &statement.kind {
            Data(_) | Parameters(_) | Reports(_) | Ode(_) if !self.branches.is_empty() => {
                self.fail(place, "this holds for the whole model; move it out of the `if`")
            }
            Data(_) => Ok(()),
            Parameters(items) => self.each(items, Self::bound).map(drop),
            Let(definition) => {
                self.define(definition);
                Ok(())
            }
            Reports(reports) => self.each(reports, Self::derived).map(drop),
            Sampling { subject, distribution, weight } => {
                self.add(weight.as_ref(), |lowerer| lowerer.sampling(subject, distribution))
            }
            Increment { total, value, weight } => {
                self.add(weight.as_ref(), |lowerer| lowerer.increment(*total, value))
            }
            If(arms, otherwise) => {
                self.branch(arms, otherwise);
                Ok(())
            }
            Ode(body) => self.ode(body, place),
            Initial { state, .. } => self.fail(
                place,
                format!(
                    "this is not a statement; define a function with `let {state} = |x| ..;`, or \
                     put an initial value in `ode {{ .. }}`"
                ),
            ),
            Rate { .. } => {
                self.fail(place, "an equation belongs in a block; put it in `ode { .. }`")
            }
        }
    }

    fn branch(
        &mut self,
        arms: &'t [(Expression, Vec<syntax::Statement>)],
        otherwise: &'t [syntax::Statement],
    ) {
        let outer = self.branches.len();
        for (test, body) in arms {
            // After a mistake in the condition, the body is still worth judging.
            let (condition, notes) = self
                .apart(|l| l.condition(test))
                .unwrap_or_else(|_| (1.0.into(), Notes::default()));
            self.branches.push(Branch { condition, side: true, notes });
            self.scoped(|lowerer| lowerer.statements(body));
            if let Some(own) = self.branches.last_mut() {
                own.side = false;
            }
        }
        self.scoped(|lowerer| lowerer.statements(otherwise));
        self.branches.truncate(outer);
    }

    fn increment(&mut self, total: Total, typed: &'t Expression) -> Outcome<Term> {
        let value = self.number(typed)?;
        let (word, role) = match total {
            Total::Likelihood => ("loglik", Role::CustomLikelihood),
            Total::Prior => ("logprior", Role::CustomPrior),
        };
        let (text, contribution) = (format!("{word} += {typed}"), Contribution::plain(value));
        Ok(Term {
            text,
            role,
            rows: value.rows(),
            contribution,
            sampling: None,
            support: Vec::new(),
        })
    }

    fn weight(&mut self, typed: &'t Expression) -> Outcome<Node> {
        let value = self.number(typed)?;
        if !value.is_data() {
            let cause = self.parameter_in(value);
            return self.fail(
                typed.place,
                format!(
                    "a weight counts observations, so it cannot depend on {cause}; put that in \
                     the distribution"
                ),
            );
        }
        let holds = value.greater_equal(0.0).and(value.less(f64::INFINITY));
        let problem = "but a weight must be finite and at least 0; correct it".to_owned();
        self.require(Check { holds, subject: typed.to_string(), value, problem }, typed.place)?;
        Ok(value)
    }

    /// Adds the term that `lower` gives, on the rows that take the enclosing branches.
    fn add(
        &mut self,
        typed_weight: Option<&'t Expression>,
        lower: impl FnOnce(&mut Self) -> Outcome<Term>,
    ) -> Outcome<()> {
        let term = self.apart(lower);
        let weight =
            typed_weight.map(|typed| self.apart(|lowerer| lowerer.weight(typed))).transpose();
        let ((Term { mut text, role, rows, contribution, sampling, support }, mut notes), weight) =
            (term?, weight?);
        if let Some(((weight, own), typed)) = weight.as_ref().zip(typed_weight) {
            if let Role::Prior(_) = role {
                return self.fail(
                    typed.place,
                    "a prior has no weight; remove it, or scale the term with `logprior +=`",
                );
            }
            text += &format!(" weight {typed}");
            notes.only_where(weight.equal(0.0), false);
            notes.absorb(own);
        }
        for branch in self.branches.iter().rev() {
            notes.only_where(branch.condition, branch.side);
            notes.absorb(&branch.notes);
        }
        self.check_shape(role, &notes)?;
        let rows = Rows::join(rows, notes.rows());
        self.settle(notes, if sampling.is_some() { Setting::Row } else { Setting::Increment })?;
        let branches = self.branches.iter().map(|branch| (branch.condition, branch.side)).collect();
        let weight = weight.map(|(weight, _)| weight);
        if sampling.is_some() && self.branches.iter().any(|branch| !branch.condition.is_data()) {
            self.hypotheses.push(Hypothesis { statement: self.model.statements.len(), support });
        }
        self.model.statements.push(Statement {
            text,
            role,
            rows,
            branches,
            weight,
            contribution,
            sampling,
        });
        Ok(())
    }

    /// Refuses a `~` whose right side would repeat or misalign its left.
    fn check_shape(&mut self, role: Role, notes: &Notes) -> Outcome<()> {
        match (
            role,
            notes.vectors.first_key_value(),
            notes.columns.values().chain(notes.vectors.values()).next(),
        ) {
            (Role::Observed, Some((&parameter, name)), _) => {
                Err(self.misplaced_vector(parameter, name))
            }
            (Role::Prior(parameter), _, Some(name)) if self.data_under(parameter).is_none() => {
                let subject = self.parameter_names[parameter];
                self.fail(
                    name.place,
                    format!(
                        "`{name}` has many values, so the prior on `{subject}` would count once \
                         for each; reduce it, as in `mean({name})`, or declare one number with `: \
                         scalar`"
                    ),
                )
            }
            _ => Ok(()),
        }
    }

    /// Reports a vector that is used by element where there is a value for each row.
    pub fn misplaced_vector(&mut self, parameter: usize, name: &syntax::Name) -> Reported {
        let Some(data) = self.data_under(parameter).map(|data| &self.model.data[data]) else {
            return Reported;
        };
        let cure = match data.kind {
            wilks_plan::DataKind::Matrix => format!("dot({}, {name})", data.name),
            _ => format!("{name}[{}]", data.name),
        };
        self.report(
            name.place,
            format!("`{name}` has a value for each element, not for each row; write `{cure}`"),
        )
    }

    /// `report`, which names its value for later statements too.
    fn derived(&mut self, Definition { name, value: typed }: &'t Definition) -> Outcome<()> {
        let lowered = self.apart(|lowerer| lowerer.number(typed));
        let binding = |(value, notes): (Node, Notes)| Binding {
            value: Value::Number(value),
            notes: notes.into(),
        };
        self.refuse_taken(name)?;
        self.bind(&name.text, lowered.clone().map(binding));
        if self.model.reports.iter().any(|report| report.name == name.text) {
            return self
                .fail(name.place, format!("`{name}` is already reported; give each its own name"));
        }
        let (value, notes) = lowered?;
        self.model.reports.push(Report { name: name.text.clone(), value });
        self.settle(notes, Setting::Report)
    }
}
