//! `count`, `sum`, `mean`, `sd`, `min` and `max` of one argument.

use wilks_plan::{Coefficient, Fold};

use super::call::Call;
use super::lowerer::{Lowerer, Outcome};
use super::notes::Setting;
use super::value::Value;
use crate::graph::{Node, Rows};
use crate::syntax::Name;

impl<'t> Lowerer<'t> {
    pub fn reduction(&mut self, call: Call<'t>) -> Outcome<Node> {
        self.count_arguments(call, &["x"])?;
        let (name, typed) = (call.function.text.as_str(), &call.arguments[0]);
        let (value, mut notes) = self.apart(|lowerer| match lowerer.value(typed)? {
            law @ Value::Distribution(_) if name == "mean" || name == "sd" => Ok(law),
            Value::Matrix(_) | Value::Factor(_) if name == "count" => Ok(Value::Number(1.0.into())),
            value => lowerer.as_number(value, typed).map(Value::Number),
        })?;
        if let Value::Distribution(law) = value {
            self.notes.absorb(&notes);
            return Ok(if name == "mean" {
                law.distribution.mean()
            } else {
                law.distribution.sd()
            });
        }
        let x = self.as_number(value, typed)?;
        let Some(rows) = Rows::join(x.rows(), notes.rows()) else {
            return self.fail(
                typed.place,
                format!(
                    "`{name}` reduces a column or a vector, but `{typed}` is one number; use it \
                     as it is"
                ),
            );
        };
        if x.uses_variables() {
            return self.fail(
                call.whole.place,
                format!(
                    "this `{name}` depends on `t` or a state; inside the block, reduce data alone"
                ),
            );
        } else if name == "count" && self.booleans.contains(&x) {
            return self.fail(
                call.function.place,
                format!(
                    "`count` counts every row, whatever it holds; write `sum({typed})` for those \
                     where this is true"
                ),
            );
        }

        let needed = match name {
            _ if name == "count" || x.is_data() => Setting::Row,
            "min" | "max" => Setting::Report,
            _ if notes.columns.is_empty() => Setting::Row,
            _ => Setting::Increment,
        };
        self.notes.reductions.entry(needed).or_insert_with(|| call.function.clone());
        self.notes.reductions.append(&mut notes.reductions);
        // Its rows are its own, so no branch around it can excuse them.
        self.settle(notes, Setting::Report)?;

        let sum = |x: Node| x.reduce(Fold::Sum, rows);
        let count = || sum(1.0.into());
        Ok(match name {
            "count" => count(),
            "sum" => sum(x),
            "mean" => sum(x) / count(),
            "sd" => (sum((x - sum(x) / count()).square()) / (count() - 1.0)).sqrt(),
            "min" => x.reduce(Fold::Min, rows),
            _ => x.reduce(Fold::Max, rows),
        })
    }

    /// `u["north"]`, as the mean of `u[site]` over the rows of that level.
    pub fn element(&mut self, parameter: usize, factor: usize, level: &str, typed: Name) -> Node {
        self.notes.reductions.entry(Setting::Increment).or_insert(typed);
        let sum = |x: Node| {
            Node::is_level(factor, level).select(x, 0.0).reduce(Fold::Sum, Rows::of_data(factor))
        };
        sum(Node::coefficient(Coefficient::Gather { factor, parameter })) / sum(1.0.into())
    }
}
