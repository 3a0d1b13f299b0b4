//! The scalar steps of a program, before and after its sweep.

use smallvec::SmallVec;
use wilks_plan::{Load, Operand, Operation, Program, Step};

use super::{routine, with_blocks};
use crate::math::{Argument, apply_scalar};

/// A program's scalars.
#[derive(Default)]
pub(crate) struct Slots(SmallVec<[f64; 128]>);

impl Slots {
    /// Loads what `program` reads, and runs its steps before the sweep.
    #[inline]
    pub fn begin(&mut self, program: &Program, load: impl Fn(Load) -> f64) {
        self.0.clear();
        self.0.resize(program.slots, 0.0);
        for (slot, &wanted) in self.0.iter_mut().zip(&program.loads) {
            *slot = if let Load::Number(number) = wanted { number } else { load(wanted) };
        }
        run(&program.before, &mut self.0);
    }

    /// Takes the results of the sweep's folds, and runs the steps after it.
    pub fn finish(&mut self, program: &Program, folds: &[f64]) {
        for (&(_, slot), &fold) in program.folds.iter().zip(folds) {
            self.0[slot] = fold;
        }
        run(&program.after, &mut self.0);
    }

    pub fn values(&self) -> &[f64] {
        &self.0
    }

    /// The program's output number `output`, which is a scalar.
    #[inline]
    pub fn output(&self, program: &Program, output: usize) -> f64 {
        read(&self.0, program.outputs[output])
    }
}

#[inline]
fn read(slots: &[f64], operand: Operand) -> f64 {
    match operand {
        Operand::Scalar(slot) => slots[slot],
        _ => unreachable!("a scalar step reads only scalars"),
    }
}

fn run(steps: &[Step], slots: &mut [f64]) {
    for step in steps {
        let arguments = step.arguments.iter().map(|&operand| read(slots, operand));
        match &step.operation {
            Operation::Arithmetic(operation) => {
                let argument =
                    |at: usize| step.arguments.get(at).map_or(0.0, |&operand| read(slots, operand));
                slots[step.result] = operation.apply(argument(0), argument(1), argument(2));
            }
            Operation::Call(function, order) => {
                let arguments: SmallVec<[f64; 5]> = arguments.collect();
                apply_scalar(
                    *function,
                    *order,
                    &arguments,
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
            Operation::Fold(_) | Operation::Fused { .. } => unreachable!("only a sweep has these"),
        }
    }
}

/// Runs a program that has no sweep, and appends its outputs.
pub(crate) fn run_scalar(program: &Program, load: impl Fn(Load) -> f64, outputs: &mut Vec<f64>) {
    let mut slots = Slots::default();
    slots.begin(program, load);
    outputs.extend((0..program.outputs.len()).map(|output| slots.output(program, output)));
}
