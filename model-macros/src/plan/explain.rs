//! The derived formulas as text, for `Model::explain`.

use std::collections::HashMap;
use std::fmt::Write;

use wilks_plan::Arithmetic::{self, *};
use wilks_plan::{Coefficient, Function, Partials};

use crate::graph::{Node, Op, operands_first};
use crate::lower::Lowered;

/// Past this many definitions a pass's text helps nobody.
const MOST_LINES: usize = 150;
/// An expression longer than this gets a name of its own.
const LONGEST: usize = 60;

/// The text so far.
pub struct Explanation<'a> {
    model: &'a Lowered,
    pub text: String,
}

/// An expression's text, with how tightly it binds.
type Written = (String, u8);
const ATOM: u8 = 4;

impl<'a> Explanation<'a> {
    pub fn new(model: &'a Lowered) -> Self {
        Self { model, text: String::new() }
    }

    pub fn heading<'t>(&mut self, statements: impl Iterator<Item = &'t str>) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        statements.for_each(|statement| self.text += &format!("{statement}\n"));
    }

    /// A term with no rows.
    pub fn scalar(&mut self, value: Node) {
        let inputs = super::formula::inputs(&[value]);
        let mut differentiator = crate::graph::Differentiator::new(crate::graph::Products::Fast);
        let partials = differentiator.partials(value, &inputs, wilks_plan::Order::Hessian);
        self.pass(&[], &[], &inputs, &partials, &vec![0.0.into(); partials.len()]);
    }

    /// A pass whose value and derivatives are `closed` + Σ `by_row`.
    pub fn pass(
        &mut self,
        columns: &[Node],
        statistics: &[Node],
        inputs: &[Node],
        closed: &[Node],
        by_row: &[Node],
    ) {
        let roots: Vec<Node> =
            [closed, by_row, inputs].concat().into_iter().map(Node::plain).collect();
        let nodes = operands_first(&roots, |_| false);
        let mut uses: HashMap<Node, usize> = HashMap::new();
        for node in nodes.iter().flat_map(|node| node.operands()).chain(roots) {
            *uses.entry(node).or_default() += 1;
        }

        let mut stages: [Vec<String>; 3] = Default::default();
        let mut written: HashMap<Node, Written> = HashMap::new();
        for &node in &nodes {
            let operands: Vec<&Written> =
                node.operands().iter().map(|operand| &written[operand]).collect();
            let (text, binding) = self.write(node, &operands);
            let is_kept = columns.contains(&node) || statistics.contains(&node);
            let is_shared = !node.is_data() && uses[&node] > 1 && text.contains([' ', '(']);
            if is_kept || is_shared || text.len() > LONGEST {
                let name = format!("t{}", 1 + stages.iter().map(Vec::len).sum::<usize>());
                let stage = if node.is_data() { 0 } else { 1 + usize::from(node.rows().is_some()) };
                stages[stage].push(format!("{name} = {text}"));
                written.insert(node, (name, ATOM));
            } else {
                written.insert(node, (text, binding));
            }
        }

        let text = |node: Node| &written[&node.plain()].0;
        let mut labels = vec![String::from("value")];
        labels.extend(inputs.iter().map(|&input| format!("d/d {}", text(input))));
        for (i, &input) in inputs.iter().enumerate() {
            labels.extend(
                inputs[..=i].iter().map(|&other| format!("d²/d {} d {}", text(input), text(other))),
            );
        }
        debug_assert_eq!(labels.len(), Partials(inputs.len()).count(wilks_plan::Order::Hessian));
        for (stage, partials) in [(1, closed), (2, by_row)] {
            let added = labels.iter().zip(partials).filter(|(_, partial)| !partial.is(0.0));
            stages[stage]
                .extend(added.map(|(label, &partial)| format!("{label} += {}", text(partial))));
        }
        for (title, lines) in ["once", "once an evaluation", "once a row"].into_iter().zip(stages) {
            if !lines.is_empty() {
                let _ = writeln!(self.text, "  {title}:");
                lines
                    .iter()
                    .take(MOST_LINES)
                    .for_each(|line| self.text += &format!("    {line}\n"));
            }
            if lines.len() > MOST_LINES {
                let _ = writeln!(self.text, "    and {} more lines", lines.len() - MOST_LINES);
            }
        }
    }

    fn write(&self, node: Node, operands: &[&Written]) -> Written {
        let data = |data: usize| self.model.data[data].name.clone();
        let parameter = |parameter: usize| self.model.parameters[parameter].name.clone();
        let call = |name: &str| {
            let operands: Vec<&str> = operands.iter().map(|operand| &operand.0[..]).collect();
            format!("{name}({})", operands.join(", "))
        };
        let text = match node.op() {
            Op::Arithmetic(operation) => {
                return arithmetic(operation, operands).unwrap_or_else(|name| (call(name), ATOM));
            }
            Op::Response(_) => return operands[0].clone(),
            Op::Number(bits) => {
                return (number(f64::from_bits(bits)), if bits >> 63 == 0 { ATOM } else { 1 });
            }
            Op::Predictor(terms) => {
                let terms = terms.iter().zip(operands).map(|(term, by)| {
                    let mut text = match term.coefficient {
                        Coefficient::Scalar(own) | Coefficient::Elements(own) => parameter(own),
                        Coefficient::Dot { matrix, parameter: own } => {
                            format!("dot({}, {})", data(matrix), parameter(own))
                        }
                        Coefficient::Gather { factor, parameter: own } => {
                            format!("{}[{}]", parameter(own), data(factor))
                        }
                    };
                    for factor in [bracketed(by, 2), number(term.scale())]
                        .iter()
                        .filter(|factor| *factor != "1")
                    {
                        text = format!("{text} * {factor}");
                    }
                    text
                });
                return (terms.collect::<Vec<_>>().join(" + "), 1);
            }
            Op::Scalar(own) | Op::Column(own) => data(own),
            Op::Level(_, name) => format!("{name:?}"),
            Op::Parameter(own) | Op::Integer(own) => parameter(own),
            Op::State(state, _) => {
                call(self.model.ode.as_ref().map_or("state", |ode| &ode.states[state].name))
            }
            Op::Call(function, position) => call(&function_name(function, position)),
            Op::Routine { kind, position, variables, .. } => {
                call(&derivative_name(&kind, Partials(variables), position))
            }
            Op::Reduce(fold, _) | Op::Fold(fold, _) => call(&snake_case(&fold)),
            Op::Smoothing(_) => "ε".into(),
            Op::Weight(_) => "weight".into(),
            Op::Variable(..) | Op::Sloped | Op::Divergence(_) | Op::Rare => "_".into(),
        };
        (text, ATOM)
    }
}

fn number(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").into()
}

fn bracketed((text, binding): &Written, least: u8) -> String {
    if *binding < least { format!("({text})") } else { text.clone() }
}

/// The operation with its operator, or else the name of its function.
fn arithmetic(operation: Arithmetic, x: &[&Written]) -> Result<Written, &'static str> {
    let (symbol, binding) = match operation {
        Less => ("<", 0),
        LessEqual => ("<=", 0),
        Equal => ("==", 0),
        Add => ("+", 1),
        Subtract => ("-", 1),
        Multiply | MultiplyOrZero => ("*", 2),
        Divide => ("/", 2),
        Negate => return Ok((format!("-{}", bracketed(x[0], 2)), 1)),
        Select => return Ok((format!("if {} {{ {} }} else {{ {} }}", x[0].0, x[1].0, x[2].0), 0)),
        Sqrt => return Err("sqrt"),
        Abs => return Err("abs"),
        Floor => return Err("floor"),
    };
    let right = binding + u8::from(!matches!(operation, Add | Multiply | MultiplyOrZero));
    Ok((
        format!("{} {symbol} {}", bracketed(x[0], binding.max(1)), bracketed(x[1], right)),
        binding,
    ))
}

fn function_name(function: Function, position: usize) -> String {
    match function {
        Function::Ln1p => "ln_1p".into(),
        _ => derivative_name(&function, function.partials(), position),
    }
}

/// `ln_gamma`, or `d1_ln_gamma` and `d11_ln_gamma` for derivatives in the first argument.
fn derivative_name(name: &impl std::fmt::Debug, layout: Partials, position: usize) -> String {
    let firsts = (0..layout.0).map(|i| (layout.first(i), format!("d{}_", i + 1)));
    let pairs = (0..layout.0)
        .flat_map(|i| (0..=i).map(move |j| (layout.second(i, j), format!("d{}{}_", j + 1, i + 1))));
    let prefix = firsts.chain(pairs).find(|(own, _)| *own == position).map(|(_, prefix)| prefix);
    prefix.unwrap_or_default() + &snake_case(name)
}

fn snake_case(name: &impl std::fmt::Debug) -> String {
    let words = format!("{name:?}");
    let letters = words.char_indices().flat_map(|(at, letter)| {
        (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_lowercase())
    });
    letters.collect()
}
