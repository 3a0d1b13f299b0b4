//! The scalar steps of a program, before and after its sweep.

use smallvec::SmallVec;
use wilks_plan::{Load, Operand, Operation, Program, Step};

use super::{KernelBlock, RowKernel, routine};
use crate::math::{Argument, apply_scalar, with_blocks};

/// A program's scalars.
#[derive(Default)]
pub(crate) struct Slots {
    values: Vec<f64>,
    kernels: &'static [RowKernel],
}

impl Slots {
    /// Slots for programs whose fused steps are these.
    pub fn new(kernels: &'static [RowKernel]) -> Self {
        Self { values: Vec::new(), kernels }
    }

    /// Loads what `program` reads, and runs its steps before the sweep.
    #[inline]
    pub fn begin(&mut self, program: &Program, load: impl Fn(Load) -> f64) {
        if self.values.len() < program.slots {
            // Room for most programs at once.
            self.values.reserve(program.slots.max(96));
            self.values.resize(program.slots, 0.0);
        }
        for (slot, &wanted) in self.values.iter_mut().zip(&program.loads) {
            *slot = if let Load::Number(number) = wanted { number } else { load(wanted) };
        }
        run(&program.before, self.kernels, &mut self.values);
    }

    /// Takes the results of the sweep's folds, and runs the steps after it.
    pub fn finish(&mut self, program: &Program, folds: &[f64]) {
        for (&(_, slot), &fold) in program.folds.iter().zip(folds) {
            self.values[slot] = fold;
        }
        run(&program.after, self.kernels, &mut self.values);
    }

    /// Whether the program's folds are known to be 0 without a sweep.
    pub fn skips_sweep(&self, program: &Program) -> bool {
        !program.sweep_if_any.is_empty()
            && program.sweep_if_any.iter().all(|&slot| self.values[slot] == 0.0)
    }

    pub(super) fn kernel(&self, kernel: usize) -> RowKernel {
        self.kernels[kernel]
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The program's output number `output`, which is a scalar.
    #[inline]
    pub fn output(&self, program: &Program, output: usize) -> f64 {
        read(&self.values, program.outputs[output])
    }
}

#[inline]
fn read(slots: &[f64], operand: Operand) -> f64 {
    match operand {
        Operand::Scalar(slot) => slots[slot],
        _ => unreachable!("a scalar step reads only scalars"),
    }
}

fn run(steps: &[Step], kernels: &[RowKernel], slots: &mut [f64]) {
    for step in steps {
        let arguments = step.arguments.iter().map(|&operand| read(slots, operand));
        match &step.operation {
            Operation::Arithmetic(operation) => {
                let argument =
                    |at: usize| step.arguments.get(at).map_or(0.0, |&operand| read(slots, operand));
                slots[step.result] = operation.apply(argument(0), argument(1), argument(2));
            }
            Operation::Call(function, order) => {
                let mut values = [0.0; 5];
                values.iter_mut().zip(arguments).for_each(|(value, argument)| *value = argument);
                apply_scalar(
                    *function,
                    *order,
                    &values[..step.arguments.len()],
                    &mut slots[step.result..][..step.results],
                );
            }
            Operation::Routine(routine, order) => {
                let arguments: SmallVec<[Argument; 16]> =
                    arguments.map(Argument::Uniform).collect();
                with_blocks(step.results, |results| {
                    routine::apply(routine, *order, &arguments, results, 1);
                    for (slot, result) in slots[step.result..].iter_mut().zip(results) {
                        *slot = result.0[0];
                    }
                });
            }
            &Operation::Fused { kernel, .. } => {
                let mut scalars = SmallVec::<[f64; 64]>::new();
                scalars.extend(arguments);
                let sums = &mut slots[step.result..][..step.results];
                kernels[kernel](&mut KernelBlock {
                    width: 1,
                    scalars: &scalars,
                    inputs: &[],
                    weights: &[],
                    outputs: &mut [],
                    sums,
                });
            }
            Operation::Fold(_) | Operation::SumOfLogs(_) => unreachable!("only a sweep has these"),
        }
    }
}

/// Runs a program that has no sweep, and appends its outputs.
pub(crate) fn run_scalar(program: &Program, load: impl Fn(Load) -> f64, outputs: &mut Vec<f64>) {
    let mut slots = Slots::default();
    slots.begin(program, load);
    outputs.extend((0..program.outputs.len()).map(|output| slots.output(program, output)));
}
