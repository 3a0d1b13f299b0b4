//! The `ode` block, and readings of its states.

use std::collections::BTreeMap;

use super::call::Call;
use super::lowerer::{Lowerer, Outcome, Reported};
use super::notes::Setting;
use super::value::Value;
use super::{Ode, State};
use crate::families::Check;
use crate::graph::{Differentiator, Node, Op, Products};
use crate::syntax::{Expression, Name, Place, Statement, StatementKind};

/// Time inside the block.
pub struct Clock {
    time: Node,
    switches: Vec<Node>,
    /// The initial time, once a state has given it, and its text.
    start: Option<(Node, String)>,
}

/// A value for some of the states, each by its number.
type ByState = BTreeMap<usize, Outcome<Node>>;

/// Whether it reads a state at some time.
pub fn reads_state(node: Node) -> bool {
    node.contains(|node| matches!(node.op(), Op::State(..)))
}

impl<'t> Lowerer<'t> {
    pub fn ode(&mut self, body: &'t [Statement], place: Place) -> Outcome<()> {
        if std::mem::replace(&mut self.has_ode, true) {
            return self
                .fail(place, "a model has one `ode` block; move these equations into the first");
        }
        let (time, names) = (Node::variable(None), self.state_names.clone());
        let variables: Vec<Node> = names.iter().map(|_| Node::variable(None)).collect();
        self.clock = Some(Clock { time, switches: Vec::new(), start: None });
        let mut initials = ByState::new();
        let rates = self.scoped(|lowerer| {
            for (name, &variable) in names.iter().zip(&variables) {
                lowerer.bind(&name.text, Ok(Value::Number(variable).into()));
            }
            lowerer.bind("t", Ok(Value::Number(time).into()));
            lowerer.equations(body, Some(&mut initials))
        });
        let Clock { switches, start, .. } = self.clock.take().ok_or(Reported)?;
        if initials.is_empty() && rates.is_empty() {
            return self.fail(place, "this block has no equations; write `s(0) = ..; ds/dt = ..;`");
        }
        let states = self.each(
            names.into_iter().zip(variables).enumerate(),
            |lowerer, (state, (name, variable))| {
                match (initials.get(&state), rates.get(&state)) {
                    _ if name.text == "t" => lowerer.fail(
                        name.place,
                        "`t` is time inside the block; give this state another name",
                    ),
                    (Some(&initial), Some(&rate)) => Ok(State {
                        name: name.text.clone(),
                        variable,
                        initial: initial?,
                        rate: rate?,
                    }),
                    (Some(_), None) => lowerer.fail(
                        name.place,
                        format!("the state `{name}` has no equation; add `d{name}/dt = ..;`"),
                    ),
                    (None, Some(_)) => lowerer.fail(
                        name.place,
                        format!("the state `{name}` has no initial value; add `{name}(0) = ..;`"),
                    ),
                    // It stands outside the block, which is reported there.
                    (None, None) => Err(Reported),
                }
            },
        )?;
        self.model.ode = Some(Ode { time, start: start.ok_or(Reported)?.0, switches, states });
        Ok(())
    }

    /// The rates that `body` gives. Initial values go in `initials`, which a branch lacks.
    fn equations(&mut self, body: &'t [Statement], mut initials: Option<&mut ByState>) -> ByState {
        let mut rates = ByState::new();
        for Statement { kind, place } in body {
            match (kind, &mut initials) {
                (StatementKind::Let(definition), _) => self.define(definition),
                (StatementKind::Initial { state, time, value }, Some(initials)) => {
                    let value = self.initial(time, value);
                    self.assign(initials, self.state(state), value, *place, "initial value");
                }
                (StatementKind::Rate { state, value }, _) => {
                    let value = self.scalar(|lowerer| lowerer.number(value), value.place);
                    self.assign(&mut rates, self.state(state), value, *place, "equation");
                }
                (StatementKind::If(arms, otherwise), _) => {
                    for (state, rate) in self.switched(arms, otherwise) {
                        self.assign(&mut rates, state, rate, *place, "equation");
                    }
                }
                _ => {
                    self.report(
                        *place,
                        "this cannot stand here; an `ode` block holds initial values, `let`, \
                         equations, and `if` around equations",
                    );
                }
            }
        }
        rates
    }

    fn state(&self, name: &Name) -> usize {
        self.state_names.iter().take_while(|known| known.text != name.text).count()
    }

    fn assign(
        &mut self,
        values: &mut ByState,
        state: usize,
        value: Outcome<Node>,
        place: Place,
        what: &str,
    ) {
        if values.insert(state, value).is_some() {
            self.report(
                place,
                format!("`{}` has a second {what}; keep one", self.state_names[state]),
            );
        }
    }

    /// The rates of an `if` around equations.
    fn switched(
        &mut self,
        arms: &'t [(Expression, Vec<Statement>)],
        otherwise: &'t [Statement],
    ) -> ByState {
        let mut rates = self.scoped(|lowerer| lowerer.equations(otherwise, None));
        for (test, body) in arms.iter().rev() {
            let condition = self.scalar(|lowerer| lowerer.condition(test), test.place);
            let taken = self.scoped(|lowerer| lowerer.equations(body, None));
            let states: std::collections::BTreeSet<usize> =
                rates.keys().chain(taken.keys()).copied().collect();
            for state in states {
                let name = self.state_names[state];
                let rate = match (taken.get(&state), rates.get(&state)) {
                    (Some(&yes), Some(&no)) => {
                        condition.and_then(|condition| Ok(condition.select(yes?, no?)))
                    }
                    _ => self.fail(
                        test.place,
                        format!(
                            "`{name}` has an equation on one side of this condition only; give \
                             `d{name}/dt` in every branch"
                        ),
                    ),
                };
                rates.insert(state, rate);
            }
        }
        rates
    }

    fn initial(&mut self, time: &'t Expression, typed: &'t Expression) -> Outcome<Node> {
        let (start, value) = (
            self.constant(time, "the initial time", "estimate the initial values at a fixed time"),
            self.scalar(|l| l.number(typed), typed.place),
        );
        let (start, value) = (start?, value?);
        let clock = self.clock.as_mut().ok_or(Reported)?;
        let (first, text) = clock.start.get_or_insert_with(|| (start, time.to_string())).clone();
        if first != start {
            return self.fail(
                time.place,
                format!("every state starts at the same time; write `{text}`, as the first does"),
            );
        } else if value.uses_variables() {
            return self.fail(
                typed.place,
                "an initial value cannot use `t` or a state; write it from parameters and data, \
                 with `let` for a part that two share",
            );
        }
        Ok(value)
    }

    /// What `lower` gives, if the equations can use it.
    fn scalar(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Outcome<Node>,
        place: Place,
    ) -> Outcome<Node> {
        let (value, notes) = self.apart(lower)?;
        if let Some(vector) = value.parameters().into_iter().find(|&p| self.data_under(p).is_some())
        {
            let name = self.parameter_names[vector];
            return self.fail(
                notes.vectors.get(&vector).map_or(place, |own| own.place),
                format!(
                    "the equations cannot use the vector parameter `{name}`; declare a scalar \
                     for each rate"
                ),
            );
        } else if let Some(column) = notes.columns.values().next() {
            return self.fail(
                column.place,
                format!(
                    "inside the block the column `{column}` has no row to take; declare it as \
                     `{column}: scalar`, or reduce it, as in `mean({column})`"
                ),
            );
        } else if reads_state(value) {
            return self.fail(
                place,
                "the equations cannot read a state at another time; write the state's name alone",
            );
        }
        self.settle(notes, Setting::Row)?;
        Ok(value)
    }

    /// Notes the time at which a comparison of `a` and `b` inside the block changes.
    pub fn note_switch(&mut self, a: Node, b: Node, place: Place) -> Outcome<()> {
        let Some(time) = self.clock.as_ref().map(|clock| clock.time) else { return Ok(()) };
        let gap = a - b;
        if !gap.uses_variables() {
            return Ok(());
        } else if gap.contains(|node| node != time && matches!(node.op(), Op::Variable(..))) {
            return self.fail(
                place,
                "this condition depends on a state; switch on `t`, or use `min`, `max` or \
                 `logistic`",
            );
        }
        let slope = Differentiator::new(Products::Fast).derivative(gap, time);
        let jumps = gap.contains(|node| node.uses_variables() && self.booleans.contains(&node));
        let switch = match (a == time && !b.uses_variables(), b == time && !a.uses_variables()) {
            (true, _) => b,
            (_, true) => a,
            _ if !slope.uses_variables() && !jumps => -gap.substitute(time, 0.0.into()) / slope,
            _ => {
                return self.fail(
                    place,
                    "the time of this switch is not plain; compare `t` with a time, as in `t < \
                     lockdown`",
                );
            }
        };
        if let Some(clock) = self.clock.as_mut().filter(|clock| !clock.switches.contains(&switch)) {
            clock.switches.push(switch);
        }
        Ok(())
    }

    /// `state(time)`
    pub fn reading(&mut self, state: usize, call: Call<'t>) -> Outcome<Node> {
        let time = self.numbers(call, &["time"])?[0];
        if !time.is_data() {
            let cause = self.parameter_in(time);
            return self.fail(
                call.arguments[0].place,
                format!(
                    "a state is read at times given by data, but this depends on {cause}; \
                     estimate an initial value instead of a shift in time"
                ),
            );
        }
        let start = *self.initial_time.get_or_insert_with(|| Node::variable(None));
        self.notes.require(Check {
            holds: start.less_equal(time).and(time.less(f64::INFINITY)),
            subject: format!("{}(..)'s time", self.state_names[state]),
            value: time,
            problem: "before the initial time; start the equations earlier".into(),
        });
        Ok(Node::state(state, time))
    }

    /// Puts the initial time in the checks on readings, which may come before the block.
    pub fn settle_initial_time(&mut self) {
        let Some((placeholder, ode)) = self.initial_time.zip(self.model.ode.as_ref()) else {
            return;
        };
        for check in &mut self.model.checks {
            check.holds = check.holds.substitute(placeholder, ode.start);
        }
    }
}
