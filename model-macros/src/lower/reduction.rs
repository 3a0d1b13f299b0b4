//! `count`, `sum`, `mean`, `sd`, `min` and `max` of one argument.

use wilks_plan::{Coefficient, Fold};

use super::call::Call;
use super::lowerer::{Lowerer, Outcome};
use super::notes::Setting;
use super::value::Value;
use crate::graph::{Node, Rows};
use crate::syntax::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Count,
    Sum,
    Mean,
    Sd,
    Min,
    Max,
}

impl<'t> Lowerer<'t> {
    pub fn reduction(&mut self, reduction: Reduction, call: Call<'t>) -> Outcome<Node> {
        use Reduction::*;
        self.count_arguments(call, &["x"])?;
        let (name, typed) = (call.function, &call.arguments[0]);
        let (value, mut notes) = self.apart(|lowerer| match lowerer.value(typed)? {
            law @ Value::Distribution(_) if matches!(reduction, Mean | Sd) => Ok(law),
            Value::Matrix(_) | Value::Factor(_) if reduction == Count => {
                Ok(Value::Number(1.0.into()))
            }
            value => lowerer.as_number(value, typed).map(Value::Number),
        })?;
        if let Value::Distribution(law) = value {
            self.notes.absorb(&notes);
            return Ok(if reduction == Mean {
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
        } else if reduction == Count && self.booleans.contains(&x) {
            return self.fail(
                call.function.place,
                format!(
                    "`count` counts every row, whatever it holds; write `sum({typed})` for those \
                     where this is true"
                ),
            );
        }

        let needed = match reduction {
            _ if reduction == Count || x.is_data() => Setting::Row,
            Min | Max => Setting::Report,
            _ if notes.columns.is_empty() => Setting::Row,
            _ => Setting::Increment,
        };
        self.notes.reductions.entry(needed).or_insert_with(|| call.function.clone());
        self.notes.reductions.append(&mut notes.reductions);
        // Its rows are its own, so no branch around it can excuse them.
        self.settle(notes, Setting::Report)?;

        let sum = |x: Node| x.reduce(Fold::Sum, rows);
        let count = || sum(1.0.into());
        Ok(match reduction {
            Count => count(),
            Sum => sum(x),
            Mean => sum(x) / count(),
            Sd => (sum((x - sum(x) / count()).square()) / (count() - 1.0)).sqrt(),
            Min => x.reduce(Fold::Min, rows),
            Max => x.reduce(Fold::Max, rows),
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
