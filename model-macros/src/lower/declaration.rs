//! Data and parameters, whose names hold throughout the model.

use wilks_plan::{Data, DataKind, Shape};

use super::Parameter;
use super::advice::nearest;
use super::lowerer::{Lowerer, Outcome, Reported};
use super::names::Origin;
use super::notes::Setting;
use super::value::Value;
use crate::graph::Node;
use crate::syntax::{
    Bound, DataItem, Expression, ParameterItem, Statement, StatementKind, data_lists, descendants,
};

const ESTIMATE_THE_GAP: &str = "estimate the gap instead, as in `param gap > 0; let b = a + gap;`";

impl<'t> Lowerer<'t> {
    /// Declares every name first, so that the order of declarations does not matter.
    pub fn declare(&mut self, statements: &'t [Statement]) {
        data_lists(statements)
            .flat_map(|list| &list.items)
            .for_each(|item| self.declare_data(item));
        for statement in descendants(statements) {
            match &statement.kind {
                StatementKind::Parameters(items) => {
                    items.iter().for_each(|item| self.declare_parameter(item))
                }
                StatementKind::Let(definition) => {
                    self.defined.extend([definition.name.text.as_str()])
                }
                StatementKind::Reports(reports) => {
                    self.defined.extend(reports.iter().map(|r| r.name.text.as_str()))
                }
                StatementKind::Initial { state, .. } | StatementKind::Rate { state, .. }
                    if self.state_names.iter().all(|known| known.text != state.text) =>
                {
                    self.declare_global(
                        state,
                        Origin::State,
                        Ok(Value::State(self.state_names.len())),
                    );
                    self.state_names.push(state);
                }
                _ => {}
            }
        }
    }

    fn declare_data(&mut self, item: &'t DataItem) {
        let (data, name, kind) = (self.model.data.len(), item.name.text.clone(), item.kind);
        self.model.data.push(Data { name, kind, may_be_open: true, must_not_be_dates: false });
        let value = match kind {
            DataKind::Column => Value::Number(Node::column(data)),
            DataKind::Scalar => Value::Number(Node::scalar(data)),
            DataKind::Matrix => Value::Matrix(data),
            DataKind::Factor => Value::Factor(data),
        };
        self.declare_global(&item.name, Origin::Data, Ok(value));
    }

    fn declare_parameter(&mut self, item: &'t ParameterItem) {
        let (parameter, shape) = (self.model.parameters.len(), self.shape(item));
        let value = shape.clone().map(|shape| match shape {
            Shape::Scalar => Value::Number(Node::parameter(parameter)),
            Shape::Integer => Value::Number(Node::integer(parameter)),
            Shape::Vector { .. } => Value::Vector(parameter),
        });
        self.model.parameters.push(Parameter {
            name: item.name.text.clone(),
            shape: shape.unwrap_or(Shape::Scalar),
            lower: f64::NEG_INFINITY.into(),
            upper: f64::INFINITY.into(),
            start: None,
        });
        self.parameter_names.push(&item.name);
        self.declare_global(&item.name, Origin::Parameter, value);
    }

    fn shape(&mut self, item: &'t ParameterItem) -> Outcome<Shape> {
        let name = &item.name;
        let needs_levels = format!(
            "only a vector over a factor has a baseline; write `{name}[site] baseline`, or \
             remove `baseline`"
        );
        let Some(over) = &item.over else {
            return match (item.is_integer, item.lower.is_some() && item.upper.is_some()) {
                _ if item.baseline.is_some() => self.fail(name.place, needs_levels),
                (true, false) => self.fail(
                    name.place,
                    format!(
                        "an integer is found by trying every value, so it needs both bounds; \
                         write `{name}: int in 1..=10`"
                    ),
                ),
                (true, true) => Ok(Shape::Integer),
                (false, _) => Ok(Shape::Scalar),
            };
        };
        let Some(data) = self.model.data.iter().position(|data| data.name == over.text) else {
            let near = nearest(&over.text, self.model.data.iter().map(|data| data.name.as_str()));
            let near = near.map_or(String::new(), |near| format!("write `{near}`, or "));
            self.silence(over);
            return self.fail(
                over.place,
                format!(
                    "`{over}` is not data; {near}add `data {over}: matrix;` or `data {over}: \
                     factor;`"
                ),
            );
        };
        self.model.data[data].may_be_open = false;
        match self.model.data[data].kind {
            DataKind::Column | DataKind::Scalar => {
                self.silence(over);
                self.fail(
                    over.place,
                    format!(
                        "a vector has an element for each column of a matrix or level of a \
                         factor; declare `{over}: matrix` or `{over}: factor`"
                    ),
                )
            }
            _ if item.is_integer => self.fail(
                name.place,
                "a vector cannot be of integers; declare each integer on its own",
            ),
            DataKind::Matrix if item.baseline.is_some() => self.fail(name.place, needs_levels),
            _ => Ok(Shape::Vector { data, baseline: item.baseline.clone() }),
        }
    }

    /// The matrix or factor that a vector parameter was declared over.
    pub fn data_under(&self, parameter: usize) -> Option<usize> {
        match self.model.parameters[parameter].shape {
            Shape::Vector { data, .. } => Some(data),
            _ => None,
        }
    }

    /// Lowers a parameter's bounds and start, which may use the `let`s before them.
    pub fn bound(&mut self, item: &'t ParameterItem) -> Outcome<()> {
        let name = &item.name;
        let parameter =
            self.parameter_names.iter().position(|own| std::ptr::eq(*own, name)).ok_or(Reported)?;
        // An upper bound is a lower bound on −x.
        let mut end = |bound: &'t Option<Bound>, sign: f64| {
            let Some(Bound { value, inclusive }) = bound else {
                return Ok(Node::from(-sign * f64::INFINITY));
            };
            let least = sign * self.constant(value, "a bound", ESTIMATE_THE_GAP)?;
            Ok(sign
                * match (item.is_integer, inclusive) {
                    (false, _) => least,
                    (true, true) => -(-least).floor(),
                    (true, false) => least.floor() + 1.0,
                })
        };
        let (lower, upper) = (end(&item.lower, 1.0), end(&item.upper, -1.0));
        let start = item
            .start
            .as_ref()
            .map(|start| self.constant(start, "a start", "write it from numbers and data"))
            .transpose();
        let (lower, upper, start) = (lower?, upper?, start?);
        let is_empty = if item.is_integer { upper.less(lower) } else { upper.less_equal(lower) };
        if is_empty.is(1.0) {
            return self.fail(
                name.place,
                format!("the bounds of `{name}` leave it no room; put the lower one first"),
            );
        } else if let Some((start, typed)) = start.zip(item.start.as_ref())
            && (start.less(lower).is(1.0) || start.greater(upper).is(1.0))
        {
            return self.fail(
                typed.place,
                format!("this start is outside the bounds of `{name}`; move it inside"),
            );
        }
        let own = &mut self.model.parameters[parameter];
        (own.lower, own.upper, own.start) = (lower, upper, start);
        Ok(())
    }

    /// An expression that must be one number, known from data. `role` is what it serves as, and
    /// `cure` what to do if it depends on a parameter.
    pub fn constant(&mut self, typed: &'t Expression, role: &str, cure: &str) -> Outcome<Node> {
        let (node, notes) = self.apart(|lowerer| lowerer.number(typed))?;
        if !node.is_data() {
            let cause = self.parameter_in(node);
            return self.fail(typed.place, format!("{role} cannot depend on {cause}; {cure}"));
        } else if let Some(column) = notes.columns.values().next() {
            return self.fail(
                column.place,
                format!(
                    "{role} is one number, but `{column}` is a column; reduce it, as in \
                     `min({column})`, or declare it as `{column}: scalar`"
                ),
            );
        }
        self.settle(notes, Setting::Row)?;
        Ok(node)
    }
}
