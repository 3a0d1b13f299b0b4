//! Names: declaring them, and finding what they stand for.

use std::f64::consts::PI;
use std::rc::Rc;

use super::advice::nearest;
use super::lowerer::{Lowerer, Outcome, Reported};
use super::value::{Binding, Scope, Value};
use crate::families;
use crate::graph::{Node, Op};
use crate::syntax::{Definition, Name};

const CONSTANTS: [(&str, f64); 5] = [
    ("PI", PI),
    ("INFINITY", f64::INFINITY),
    ("NEG_INFINITY", f64::NEG_INFINITY),
    ("true", 1.0),
    ("false", 0.0),
];

/// What declares a name for the whole model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Data,
    Parameter,
    State,
    /// Nothing does, and that has been said.
    Unknown,
}

pub struct Global<'t> {
    pub origin: Origin,
    pub value: Outcome<Value<'t>>,
}

/// A name from `let`, `report` or a function's arguments, in sight until its block ends.
pub struct Local<'t> {
    name: &'t str,
    binding: Outcome<Binding<'t>>,
    older: Scope,
}

impl<'t> Lowerer<'t> {
    pub fn declare_global(&mut self, name: &'t Name, origin: Origin, value: Outcome<Value<'t>>) {
        if self.refuse_taken(name).is_ok() {
            self.globals.insert(&name.text, Global { origin, value });
        }
    }

    /// Fails if data, a parameter or a state has this name. Its later uses are then in doubt.
    pub fn refuse_taken(&mut self, name: &Name) -> Outcome<()> {
        let Some(global) = self.globals.get_mut(name.text.as_str()) else { return Ok(()) };
        let owner = match global.origin {
            Origin::Data => "data",
            Origin::Parameter => "a parameter",
            Origin::State => "a state",
            Origin::Unknown => return Ok(()),
        };
        global.value = Err(Reported);
        self.fail(name.place, format!("`{name}` is already {owner}; give each its own name"))
    }

    pub fn bind(&mut self, name: &'t str, binding: Outcome<Binding<'t>>) {
        self.locals.push(Local { name, binding, older: self.scope });
        self.scope = Some(self.locals.len() - 1);
    }

    /// What `lower` gives, in a form that can be bound to a name.
    pub fn binding(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Outcome<Value<'t>>,
    ) -> Outcome<Binding<'t>> {
        self.apart(lower).map(|(value, notes)| Binding { value, notes: Rc::new(notes) })
    }

    /// `let`, which may shadow data as in Rust, but not a parameter, whose estimate would mislead.
    pub fn define(&mut self, Definition { name, value }: &'t Definition) {
        let mut binding = self.binding(|lowerer| lowerer.value(value));
        let origin = self.globals.get(name.text.as_str()).map(|global| global.origin);
        if matches!(origin, Some(Origin::Parameter | Origin::State)) {
            binding = self.refuse_taken(name).and(binding);
        }
        self.bind(&name.text, binding);
    }

    /// What `lower` gives. The names that it binds end with it.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scope;
        let lowered = lower(self);
        self.scope = scope;
        lowered
    }

    fn in_sight(&self) -> impl Iterator<Item = &Local<'t>> {
        let at = |scope: Scope| scope.map(|position| &self.locals[position]);
        std::iter::successors(at(self.scope), move |local| at(local.older))
    }

    /// What the user has given this name to.
    pub fn find(&self, name: &str) -> Option<Outcome<Binding<'t>>> {
        match self.in_sight().find(|local| local.name == name) {
            Some(local) => Some(local.binding.clone()),
            None => self.globals.get(name).map(|global| global.value.clone().map(Binding::from)),
        }
    }

    /// The names that the user has given, and that are in sight.
    pub fn known(&self) -> impl Iterator<Item = &'t str> {
        let declared = self.globals.iter().filter(|(_, global)| global.origin != Origin::Unknown);
        self.in_sight().map(|local| local.name).chain(declared.map(|(&name, _)| name))
    }

    pub fn resolve(&mut self, name: &'t Name) -> Outcome<Value<'t>> {
        let Some(binding) = self.find(&name.text) else {
            return match CONSTANTS.iter().find(|(constant, _)| *constant == name.text) {
                Some(&(_, number)) => Ok(Value::Number(number.into())),
                None => self.unknown(name),
            };
        };
        let Binding { value, notes } = binding?;
        self.spend(notes.size() / 8, name.place)?;
        self.notes.absorb(&notes);
        match value {
            Value::Matrix(data) | Value::Factor(data) => self.note_column(data, name),
            Value::Number(node) => match node.op() {
                Op::Column(data) => self.note_column(data, name),
                Op::Scalar(data) => self.notes.complete.extend([data]),
                _ => {}
            },
            _ => {}
        }
        Ok(value)
    }

    fn note_column(&mut self, data: usize, name: &Name) {
        self.notes.complete.insert(data);
        self.notes.columns.entry(data).or_insert_with(|| name.clone());
    }

    fn unknown<T>(&mut self, name: &'t Name) -> Outcome<T> {
        let text = name.text.as_str();
        let constants = CONSTANTS.iter().map(|(constant, _)| *constant);
        let declare =
            format!("add `data {name};` for a Rust variable, or `param {name};` for a parameter");
        let message = if self.defined.contains(text) {
            format!(
                "`{name}` is not defined here; move its `let` before this, and out of any block"
            )
        } else if let Some(entry) = families::lookup(text) {
            format!("`{name}` needs its arguments; write `{name}({})`", entry.arguments.join(", "))
        } else if matches!(text, "Inf" | "inf") {
            format!("unknown name `{name}`; write `INFINITY`")
        } else if let Some(near) = nearest(text, self.known().chain(constants)) {
            format!("unknown name `{name}`; write `{near}`, or {declare}")
        } else {
            format!("unknown name `{name}`; {declare}")
        };
        self.silence(name);
        self.fail(name.place, message)
    }

    /// Keeps later uses of a name from repeating the mistake reported on it.
    pub fn silence(&mut self, name: &'t Name) {
        self.globals.insert(&name.text, Global { origin: Origin::Unknown, value: Err(Reported) });
    }

    /// The name of the first continuous parameter, or else of any, that `node` depends on.
    pub fn parameter_in(&self, node: Node) -> String {
        let is_integer = |&p: &usize| self.model.parameters[p].shape == wilks_plan::Shape::Integer;
        match node.parameters().into_iter().min_by_key(is_integer) {
            Some(parameter) => format!("the parameter `{}`", self.parameter_names[parameter]),
            None => "a state".to_owned(),
        }
    }
}
