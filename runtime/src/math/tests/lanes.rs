//! Blocks of unlike rows on every lane, against the same rows one at a time.

use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A point in the domain of `function`, from numbers in (0, 1). Neighbours need different methods.
fn point(function: Function, [u, v, w]: [f64; 3]) -> Vec<f64> {
    let shape = |u: f64| 10f64.powf(4.5 * u - 2.0);
    let (signed, upper) = (24.0 * u - 12.0, (w * 100.0).floor() % 2.0);
    match function {
        Ln | LnGamma | StirlingRemainder => vec![shape(u)],
        Ln1p | Ln1pOverX => vec![shape(u) - 1.0],
        Ln1mExp => vec![-shape(u)],
        NormalQuantile => vec![u],
        LnFactorialExcess => vec![(30.0 * u).floor()],
        LogAddExp | LesserOdds => vec![signed, shape(v)],
        Pow => vec![shape(u), 16.0 * v - 8.0],
        LnStudentCdf => vec![shape(u), 16.0 * v - 8.0, 1.0 - 2.0 * upper],
        LnRisingRatio => vec![shape(u), (30.0 * v).floor()],
        LnGammaTail => vec![shape(u), shape(v), upper, w + 0.5],
        LnBetaTail => vec![shape(u), shape(v), w, 1.0 - w, upper],
        LnNegativeBinomialTail => vec![shape(u), shape(v), shape(w).floor(), upper],
        _ => vec![signed],
    }
}

/// Runs `points` as a block on every lane, after overwriting each argument that has its bit in
/// `shared` with that of the first row. Gives each row's point and results.
fn run(
    function: Function,
    order: Order,
    points: &[Vec<f64>],
    shared: usize,
) -> Vec<(Vec<f64>, Vec<f64>)> {
    let is_shared = |i: usize| shared >> i & 1 == 1;
    let columns: Vec<Vec<f64>> = (0..points[0].len())
        .map(|i| {
            points.iter().map(|point| if is_shared(i) { points[0][i] } else { point[i] }).collect()
        })
        .collect();
    let arguments: Vec<_> = (columns.iter().enumerate())
        .map(
            |(i, column)| {
                if is_shared(i) { Argument::Uniform(column[0]) } else { Argument::Rows(column) }
            },
        )
        .collect();
    let rows = points.len() / MAX_WIDTH * MAX_WIDTH;
    let found = WIDTHS
        .iter()
        .flat_map(|&width| block(width, function, order, &arguments, rows).into_iter().enumerate());
    found
        .map(|(row, results)| (columns.iter().map(|column| column[row]).collect(), results))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn blocks_agree_with_single_points(
        draws in prop::collection::vec(prop::array::uniform3(0.001..0.999), MAX_WIDTH..BLOCK + 64),
        order in prop::sample::select(&ORDERS[..]),
        shared in 0..4usize,
        skipping: bool,
    ) {
        for (function, arity) in FUNCTIONS {
            let mut points: Vec<_> = draws.iter().take(BLOCK).map(|&draw| point(function, draw)).collect();
            if skipping {
                points.iter_mut().skip(1).step_by(3).for_each(|point| point[arity / 2] = f64::NAN);
            }
            for (point, found) in run(function, order, &points, shared) {
                let expected = scalar(function, order, &point);
                // Results that pass through zero have no relative accuracy there.
                let floor = if function.partials().0 == 0 { 0.0 } else { expected[0].abs().min(1.0) * 0.1 };
                let sizes: Vec<_> = sizes(function, &expected).iter().map(|size| size + floor).collect();
                let compared = if expected[0].is_nan() { 1 } else { found.len() };
                assert!(agrees(function, &found[..compared], &expected, &sizes), "{function:?}{point:?}: {found:?}, not {expected:?}");
            }
        }
    }

    #[test]
    fn any_input_ends_without_a_panic_or_a_probability_above_one(
        draws in prop::collection::vec(prop::array::uniform5(prop_oneof![
            prop::num::f64::ANY,
            (-120.0..120.0).prop_map(|power| 10f64.powf(power)),
            0.0..4.0,
        ]), 64),
        shared in 0..4usize,
    ) {
        for (function, arity) in FUNCTIONS {
            let mut points: Vec<_> = draws.iter().map(|draw| draw[..arity].to_vec()).collect();
            if function == LnBetaTail {
                points.iter_mut().for_each(|point| point[3] = 1.0 - point[2]);
            }
            let is_tail = matches!(function, LnNormalCdf | LnStudentCdf | LnGammaTail | LnBetaTail | LnNegativeBinomialTail);
            for (point, found) in run(function, Order::Hessian, &points, shared) {
                let ordinary = point.iter().all(|x| (1e-100..1e100).contains(x));
                assert!(!is_tail || found[0] <= 0.0 || (found[0].is_nan() && !ordinary), "{function:?}{point:?}: {found:?}");
            }
        }
    }
}
