//! The row steps of a program, on one block.

use smallvec::SmallVec;
use wilks_plan::{Fold, Function, Operand, Operation, Order, Program, Source};

use super::arithmetic::{Map, Reduce};
use super::logarithms::LogOfProduct;
use super::{Slots, routine};
use crate::math::{Argument, BLOCK, Block, MAX_WIDTH, apply, apply_scalar, dispatch, with_blocks};

/// A 1 for each row.
pub(crate) static ONES: Block = Block([1.0; BLOCK]);

/// A loop that the macro compiled in the user's crate.
pub type RowKernel = fn(&mut KernelBlock);

/// What a `RowKernel` reads and writes.
pub struct KernelBlock<'a> {
    /// The most elements that its lane may have.
    pub width: usize,
    /// Its arguments that are the same for every row.
    pub scalars: &'a [f64],
    /// Its arguments that have rows.
    pub inputs: &'a [&'a [f64]],
    /// One for each row, so it also gives their number.
    pub weights: &'a [f64],
    /// Its results that have rows.
    pub outputs: &'a mut [Block],
    /// The sums that it adds to, or the results of scalar work.
    pub sums: &'a mut [f64],
}

impl KernelBlock<'_> {
    /// The number of rows, in a form that lets the compiler drop the loop's bounds checks.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.weights.len().min(BLOCK)
    }
}

/// A program whose steps before the sweep are done.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    pub slots: &'a Slots,

    /// The most elements in a compiled loop's lane.
    pub width: usize,
}

impl<'a> Machine<'a> {
    /// Runs the row steps, and adds to `folds`. There is a weight for each row, a multiple of 8.
    pub fn run(
        &self,
        sources: &[Argument],
        weights: &[f64],
        registers: &mut [Block],
        folds: &mut [f64],
    ) {
        let (rows, slots) = (weights.len(), self.slots.values());
        for step in &self.program.rows {
            let first = if step.results == 0 { 0 } else { step.result };
            let (below, rest) = registers.split_at_mut(first);
            let (results, above) = rest.split_at_mut(step.results);
            let read = |operand: &Operand| match *operand {
                Operand::Scalar(slot) => Argument::Uniform(slots[slot]),
                Operand::Source(source) => sources[source],
                Operand::Register(register) if register < first => {
                    Argument::Rows(&below[register].0)
                }
                Operand::Register(register) => {
                    Argument::Rows(&above[register - first - step.results].0)
                }
            };
            match &step.operation {
                &Operation::Arithmetic(operation) => {
                    let argument =
                        |at: usize| step.arguments.get(at).map_or(Argument::Uniform(0.0), read);
                    let arguments = [argument(0), argument(1), argument(2)];
                    dispatch(Map { operation, arguments, result: &mut results[0], rows });
                }
                &Operation::Call(function, order) => {
                    let mut arguments = [Argument::Uniform(0.0); 5];
                    arguments
                        .iter_mut()
                        .zip(&step.arguments)
                        .for_each(|(own, operand)| *own = read(operand));
                    call(function, order, &arguments[..step.arguments.len()], results, rows);
                }
                Operation::Routine(routine, order) => {
                    let mut arguments = SmallVec::<[Argument; 16]>::new();
                    arguments.extend(step.arguments.iter().map(read));
                    routine::apply(routine, *order, &arguments, results, rows);
                }
                &Operation::SumOfLogs(function) => {
                    folds[step.result] += sum_of_logs(function, read(&step.arguments[0]), weights)
                }
                &Operation::Fold(fold) => {
                    let own = match read(&step.arguments[0]) {
                        Argument::Uniform(value)
                            if fold == Fold::Sum && weights.as_ptr() == ONES.0.as_ptr() =>
                        {
                            value * rows as f64
                        }
                        values => dispatch(Reduce { fold, values, weights }),
                    };
                    folds[step.result] = fold.combine(folds[step.result], own);
                }
                &Operation::Fused { kernel, first_sum } => {
                    let (mut scalars, mut inputs) =
                        (SmallVec::<[f64; 32]>::new(), SmallVec::<[&[f64]; 16]>::new());
                    for operand in &step.arguments {
                        match read(operand) {
                            Argument::Uniform(value) => scalars.push(value),
                            Argument::Rows(values) => inputs.push(values),
                        }
                    }
                    self.slots.kernel(kernel)(&mut KernelBlock {
                        width: self.width,
                        scalars: &scalars,
                        inputs: &inputs,
                        weights,
                        outputs: results,
                        sums: &mut folds[first_sum..],
                    });
                }
            }
        }
    }

    /// The program's output number `output`, after [`Machine::run`].
    #[inline]
    pub fn output<'b>(
        &self,
        output: usize,
        sources: &[Argument<'b>],
        registers: &'b [Block],
    ) -> Argument<'b> {
        match self.program.outputs[output] {
            Operand::Scalar(slot) => Argument::Uniform(self.slots.values()[slot]),
            Operand::Source(source) => sources[source],
            Operand::Register(register) => Argument::Rows(&registers[register].0),
        }
    }
}

/// `apply`, also where a routine's body finds every argument uniform.
fn call(
    function: Function,
    order: Order,
    arguments: &[Argument],
    results: &mut [Block],
    rows: usize,
) {
    let mut scalars = [0.0; 5];
    for (scalar, argument) in scalars.iter_mut().zip(arguments) {
        match *argument {
            Argument::Uniform(value) => *scalar = value,
            Argument::Rows(_) => return apply(function, order, arguments, results, rows),
        }
    }
    let mut values = [0.0; 10];
    apply_scalar(function, order, &scalars[..arguments.len()], &mut values[..results.len()]);
    results.iter_mut().zip(values).for_each(|(result, value)| result.0[..rows].fill(value));
}

/// Σ weight × function(value), where that is `Ln` or `Ln1p`.
fn sum_of_logs(function: Function, values: Argument, weights: &[f64]) -> f64 {
    let by_product = match (values, function) {
        (Argument::Uniform(_), _) => None,
        (Argument::Rows(values), Function::Ln) => {
            dispatch(LogOfProduct::<false> { values, weights })
        }
        (Argument::Rows(values), _) => dispatch(LogOfProduct::<true> { values, weights }),
    };
    if let Some(sum) = by_product {
        return sum;
    }
    with_blocks(1, |logs| {
        call(function, Order::Value, &[values], logs, weights.len());
        dispatch(Reduce { fold: Fold::Sum, values: Argument::Rows(&logs[0].0), weights })
    })
}

/// Runs a routine's body on `rows` points, a multiple of 8 up to `BLOCK`, and lends its outputs.
/// `arguments[i]` is the body's source `Argument(i)`. Nested calls are fine.
pub(crate) fn run_body<T>(
    body: &Program,
    arguments: &[Argument],
    rows: usize,
    read: impl FnOnce(&[Argument]) -> T,
) -> T {
    let mut slots = Slots::default();
    slots.begin(body, |load| unreachable!("a body does not load {load:?}"));
    let source = |source: &Source| match *source {
        Source::Argument(position) => arguments[position],
        other => unreachable!("a body does not read {other:?}"),
    };
    let sources: SmallVec<[Argument; 16]> = body.sources.iter().map(source).collect();
    let machine = Machine { program: body, slots: &slots, width: MAX_WIDTH };
    with_blocks(body.registers, |registers| {
        machine.run(&sources, &ONES.0[..rows], registers, &mut []);
        let outputs =
            (0..body.outputs.len()).map(|output| machine.output(output, &sources, registers));
        read(&outputs.collect::<SmallVec<[Argument; 16]>>())
    })
}
