//! Gives each value of a sweep a register, reusing those that are dead so that a block stays in cache.

use std::collections::HashMap;

use wilks_plan::{Fold, Operand, Operation, Program, Step};

use super::schedule::Task;
use crate::graph::{Node, Op};

pub struct Registers {
    /// The last task that reads each value.
    last_use: HashMap<Node, usize>,
    /// The last task that needs each register's present value.
    busy_until: Vec<usize>,
}

impl Registers {
    pub fn new(tasks: &[Task], outputs: &[Node]) -> Self {
        let mut last_use = HashMap::new();
        for (at, task) in tasks.iter().enumerate() {
            last_use.extend(task.arguments.iter().map(|&argument| (argument, at)));
        }
        last_use.extend(outputs.iter().map(|&output| (output, usize::MAX)));
        Self { last_use, busy_until: Vec::new() }
    }

    /// Task number `at` as a step. Its folds get slots, and its other results a run of registers.
    pub fn place(
        &mut self,
        at: usize,
        task: Task,
        places: &mut HashMap<Node, Operand>,
        program: &mut Program,
    ) -> Step {
        let Task { mut operation, arguments, results } = task;
        let arguments = arguments.iter().map(|argument| places[argument]).collect();
        let first_fold = program.folds.len();
        let mut blocks = Vec::new();
        for result in results {
            match result.and_then(as_fold) {
                Some(fold) => {
                    places.extend(result.map(|node| (node, Operand::Scalar(program.slots))));
                    program.folds.push((fold, program.slots));
                    program.slots += 1;
                }
                None => blocks.push(result),
            }
        }
        match &mut operation {
            Operation::Fold(_) | Operation::SumOfLogs(_) => {
                return Step { operation, arguments, result: first_fold, results: 0 };
            }
            Operation::Fused { first_sum, .. } => *first_sum = first_fold,
            _ => {}
        }
        let is_free =
            |register: usize| self.busy_until.get(register).is_none_or(|&until| until < at);
        let result =
            (0..).find(|&first| (first..first + blocks.len()).all(is_free)).unwrap_or_default();
        program.registers = program.registers.max(result + blocks.len());
        self.busy_until.resize(program.registers, at);
        for (register, node) in (result..).zip(&blocks) {
            self.busy_until[register] =
                node.and_then(|node| self.last_use.get(&node)).map_or(at, |&last| last);
            places.extend(node.map(|node| (node, Operand::Register(register))));
        }
        Step { operation, arguments, result, results: blocks.len() }
    }
}

fn as_fold(node: Node) -> Option<Fold> {
    match node.op() {
        Op::Fold(fold, _) => Some(fold),
        _ => None,
    }
}
