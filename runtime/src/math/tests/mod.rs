//! Checks every function against mpmath and its limits, and every lane against `f64`.

mod lanes;
mod limits;

use super::apply::Call;
use super::{Argument, BLOCK, Block, MAX_WIDTH, apply_scalar, dispatch_within};
use wilks_plan::Function::{self, *};
use wilks_plan::Order;

/// Each function, with its number of arguments.
#[rustfmt::skip]
const FUNCTIONS: [(Function, usize); 26] = [
    (Exp, 1), (ExpM1, 1), (Ln, 1), (Ln1p, 1), (Pow, 2), (Sin, 1), (Cos, 1), (Tan, 1), (Atan, 1),
    (Tanh, 1), (Erf, 1), (NormalQuantile, 1), (LnFactorialExcess, 1), (LogAddExp, 2), (Ln1mExp, 1),
    (Ln1pOverX, 1), (ExpM1OverX, 1), (LnGamma, 1), (StirlingRemainder, 1), (LnRisingRatio, 2),
    (LnNormalCdf, 1), (LnStudentCdf, 3), (LnGammaTail, 4), (LnBetaTail, 5),
    (LnNegativeBinomialTail, 4), (LesserOdds, 2)
];
const ORDERS: [Order; 3] = [Order::Value, Order::Gradient, Order::Hessian];
/// These select each lane that the processor has.
const WIDTHS: [usize; 3] = [1, 4, 8];

fn scalar(function: Function, order: Order, arguments: &[f64]) -> Vec<f64> {
    let mut results = vec![0.0; function.partials().count(order)];
    apply_scalar(function, order, arguments, &mut results);
    results
}

/// The results of each row.
fn block(
    width: usize,
    function: Function,
    order: Order,
    arguments: &[Argument],
    rows: usize,
) -> Vec<Vec<f64>> {
    let mut results = vec![Block([-7.0; BLOCK]); function.partials().count(order)];
    dispatch_within(width, Call { function, order, arguments, results: &mut results, rows });
    (0..rows).map(|row| results.iter().map(|block| block.0[row]).collect()).collect()
}

/// The results at one point by every route: alone, and on each lane with and without a shared first argument.
fn by_every_route(function: Function, order: Order, point: &[f64]) -> Vec<Vec<f64>> {
    let columns: Vec<_> = point.iter().map(|&x| [x; MAX_WIDTH]).collect();
    let mut arguments: Vec<_> = columns.iter().map(|column| Argument::Rows(column)).collect();
    let mut found = vec![scalar(function, order, point)];
    for first in [arguments[0], Argument::Uniform(point[0])] {
        arguments[0] = first;
        found.extend(
            WIDTHS.map(|width| block(width, function, order, &arguments, MAX_WIDTH).remove(1)),
        );
    }
    found
}

/// The relative errors allowed in a value, and in a derivative.
fn tolerances(function: Function) -> (f64, f64) {
    match function {
        LnStudentCdf | LnGammaTail | LnBetaTail | LnNegativeBinomialTail => (3e-11, 1e-8),
        StirlingRemainder | LnRisingRatio => (1e-12, 1e-9),
        LnNormalCdf => (2e-13, 2e-13),
        LesserOdds => (1e-14, 1e-14),
        LnFactorialExcess | LogAddExp | Ln1mExp | Ln1pOverX | ExpM1OverX | LnGamma => {
            (1e-14, 2e-13)
        }
        _ => (2.0 * f64::EPSILON, 0.0),
    }
}

/// What each result's error is measured against: its size, or for a second derivative the product
/// of the first ones if that is larger.
fn sizes(function: Function, expected: &[f64]) -> Vec<f64> {
    let partials = function.partials();
    let mut sizes: Vec<_> = expected.iter().map(|x| x.abs()).collect();
    for (i, j) in (0..partials.0).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        if let Some(size) = sizes.get_mut(partials.second(i, j)) {
            *size = size.max((expected[partials.first(i)] * expected[partials.first(j)]).abs());
        }
    }
    sizes
}

/// Whether each result is the one expected, to the function's tolerances of `sizes`.
fn agrees(function: Function, found: &[f64], expected: &[f64], sizes: &[f64]) -> bool {
    let (in_value, in_derivative) = tolerances(function);
    found.iter().zip(expected).zip(sizes).enumerate().all(
        |(position, ((&found, &expected), size))| {
            let allowed = size * if position == 0 { in_value } else { in_derivative };
            found == expected
                || (found.is_nan() && expected.is_nan())
                || (expected.is_finite() && (found - expected).abs() <= allowed)
        },
    )
}

#[test]
fn values_and_derivatives_match_mpmath() {
    let numbers =
        |text: &str| text.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
    for (function, _) in FUNCTIONS {
        let name = format!("{function:?} ");
        let cases: Vec<_> = include_str!("mpmath.txt")
            .lines()
            .filter_map(|line| line.strip_prefix(&name))
            .collect();
        assert!(!cases.is_empty(), "no values for {name}");
        for case in cases {
            let (point, expected) = case.split_once(" = ").unwrap();
            let (point, expected) = (numbers(point), numbers(expected));
            let sizes = sizes(function, &expected);
            for found in ORDERS.iter().flat_map(|&order| by_every_route(function, order, &point)) {
                assert!(
                    agrees(function, &found, &expected, &sizes),
                    "{name}{case}\nfound {found:?}"
                );
            }
        }
    }
}
