//! The model language from end to end. Every expected value is a closed form, written out in Rust.

use std::f64::consts::{PI, TAU};

use nalgebra::{DMatrix, DVector};
use wilks::{ErrorKind, Model, Result, Table, model};
use wilks_tests::checks::assert_relative;

/// The log-posterior at `theta`, and its gradient.
fn at(model: Result<Model>, theta: &[f64]) -> (f64, Vec<f64>) {
    let model = model.unwrap();
    let mut gradient = vec![0.0; theta.len()];
    let value = model.objective()(theta, &mut gradient);
    (-value, gradient.iter().map(|slope| -slope).collect())
}

#[track_caller]
fn assert_gives((value, gradient): (f64, Vec<f64>), expected: f64, slopes: &[f64]) {
    assert_relative(value, expected, 1e-12);
    for (&slope, &expected) in gradient.iter().zip(slopes) {
        assert_relative(slope, expected, 1e-12);
    }
}

#[track_caller]
fn assert_refused(model: Result<Model>, parts: &[&str]) {
    let Err(error) = model else { panic!("the data should be refused") };
    assert_eq!(error.kind(), ErrorKind::Data, "{error}");
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
}

mod data {
    use super::*;

    #[test]
    fn columns_of_every_type() {
        let (array, vector, flags) = ([1u8, 2], vec![3.0f32, 4.0], [true, false]);
        let (options, algebra) = (vec![Some(5i64), Some(6)], DVector::from_vec(vec![7.0, 8.0]));
        let slice = &[9.0, 10.0, 11.0][..2];
        let model = model! {
            data array, vector, flags, options, algebra, slice, owned = vec![1, 1], range = 1..=2;
            param a;
            loglik += a * (array + vector + flags + options + algebra + slice + owned + range);
        };
        assert_gives(at(model, &[2.0]), 122.0, &[61.0]);
    }

    #[test]
    fn references_outlive_their_variables() {
        fn binomial(y: &[f64], n: f64) -> Result<Model<'_>> {
            model! { data y, n: scalar; param p in 0..1; y ~ Binomial(n, p); }
        }
        assert_relative(binomial(&[3.0, 5.0], 10.0).unwrap().fit().unwrap()["p"], 0.4, 1e-8);
    }

    #[test]
    fn a_question_mark_returns_and_a_failed_lookup_does_not() {
        fn build(table: &Table, header: &str) -> Result<Result<Model<'static>>> {
            Ok(model! {
                data y = table.column(header)?, x from table;
                param b;
                y ~ Normal(b * x, 1);
            })
        }
        let table = Table::new().with_column("y", [1.0]).unwrap();
        assert!(build(&table, "z").is_err());
        assert_refused(build(&table, "y").unwrap(), &["`x`"]);
    }

    #[test]
    fn a_table_is_evaluated_once_and_keywords_are_names() -> Result<()> {
        let mut calls = 0;
        let mut load = || {
            calls += 1;
            Table::new().with_factor("type", ["a", "b", "b"])?.with_column("weight", [1, 2, 4])
        };
        let r#in = [10, 20, 30];
        let model = model! {
            data r#weight, type: factor from load()?;
            data in;
            param a;
            loglik += a * (r#weight + in) * (r#type == "b");
        };
        assert_gives(at(model, &[1.0]), 56.0, &[56.0]);
        assert_eq!(calls, 1);
        Ok(())
    }

    #[test]
    fn matrices_and_factors() {
        let x = DMatrix::from_row_slice(3, 2, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        let model = model! {
            data x: matrix, site: factor = [10, 2, 10];
            param beta[x], u[site] baseline 10;
            loglik += dot(x, beta) + u[site] + 100 * (site == 2);
        };
        assert_eq!(model.as_ref().unwrap().names(), ["beta[0]", "beta[1]", "u[2]"]);
        assert_gives(at(model, &[1.0, 2.0, 3.0]), 136.0, &[9.0, 12.0, 1.0]);
    }

    #[test]
    fn row_sets_have_their_own_lengths() {
        let (x, y) = ([1.0, 2.0, 3.0], [6.0, 8.0]);
        let apart = model! { data x, y; param mu; x ~ Normal(mu, 1); y ~ Normal(mu, 1); 4 ~ Normal(mu, 1); };
        let fit = apart.unwrap().fit().unwrap();
        assert_relative(fit["mu"], 4.0, 1e-9);
        assert_eq!(fit.n(), 6.0);
        assert_refused(
            model! { data x, y; param b; y ~ Normal(b * x, 1); },
            &["`x`", "`y`", "3", "2"],
        );
    }

    #[test]
    fn bad_values_name_their_column_and_row() {
        let (y, gap, flag, w) = ([1.0, 0.0], [Some(1.0), None], [1, 2], [1, -1]);
        assert_refused(model! { data gap; param mu; gap ~ Normal(mu, 1); }, &["`gap`", "row 2"]);
        assert_refused(model! { data y; param mu; ln(y) ~ Normal(mu, 1); }, &["`ln(y)`", "row 2"]);
        assert_refused(
            model! { data y; param mu; y ~ Normal(mu, y); },
            &["`y`", "row 2", "Normal"],
        );
        assert_refused(
            model! { data w; param mu; ln_1p(2 * w).. ~ Normal(mu, 1); },
            &["`ln_1p(2 * w)`", "row 2"],
        );
        assert_refused(
            model! { data y, flag; param mu; if flag { y ~ Normal(mu, 1); } },
            &["`flag`", "row 2", "0 or 1"],
        );
        assert_refused(
            model! { data y, w; param mu; y ~ Normal(mu, 1) weight w; },
            &["`w`", "row 2", "weight"],
        );
        assert_refused(
            model! { data site: factor = ["a"]; param mu; loglik += mu * (site == "b"); },
            &["`site`", "b"],
        );
    }

    #[test]
    fn rows_that_do_not_count_are_not_judged() {
        let (y, used, unused) = ([2.0, -1.0], [1, 0], [f64::NAN]);
        let expected = 3f64.ln() - 6.0 + 2f64.ln() + 3f64.ln();
        let branch = model! {
            data y, used, unused;
            param rate > 0;
            let d = Gamma(y, rate);
            if used { y ~ d; }
        };
        assert_gives(at(branch, &[3.0]), expected, &[2.0 / 3.0 - 2.0]);
        let weighted = model! { data y, used; param rate > 0; y ~ Gamma(y, rate) weight used; };
        assert_gives(at(weighted, &[3.0]), expected, &[2.0 / 3.0 - 2.0]);
        let choice = model! {
            data y, used;
            param rate > 0;
            loglik += if used { ln_pdf(Gamma(y, rate), y) } else { 0 };
        };
        assert_gives(at(choice, &[3.0]), expected, &[2.0 / 3.0 - 2.0]);
    }
}

mod expressions {
    use super::*;

    #[test]
    fn precedence_and_literals_are_rusts() {
        let model = model! {
            param a;
            loglik += 1 / 2 + 1. - 8 / 4 / 2 - -2.0.pow(a) + 1_000e-3f64 * 0x10 - 3 - 2 * (1 < 2 && !(2<-1) || false);
        };
        assert_gives(
            at(model, &[3.0]),
            0.5 + 1.0 - 1.0 + 8.0 + 16.0 - 3.0 - 2.0,
            &[8.0 * 2f64.ln()],
        );
    }

    #[test]
    fn every_function() {
        let x = [0.3];
        let model = model! {
            data x;
            param a;
            let z = a * x;
            loglik += exp(z) + 2 * z.exp_m1() + 3 * ln(z) + 4 * ln_1p(z) + 5 * log10(z) + 6 * log2(z)
                + 7 * sqrt(z) + 8 * z.recip() + 9 * abs(-z) + 10 * sin(z) + 11 * cos(z) + 12 * tan(z)
                + 13 * atan(z) + 14 * sinh(z) + 15 * cosh(z) + 16 * tanh(z) + 17 * logistic(z)
                + 18 * logit(z) + 19 * softplus(z) + 20 * log_sum_exp(z, 1, 2) + 21 * min(z, 1, 2)
                + 22 * max(z, 0) + 23 * z.powi(5) + 24 * z.powf(z) + 25 * floor(x) + 26 * ceil(x)
                + 27 * ln_gamma(z / 1.2) + 28 * erf(z / 0.6) + PI;
        };
        let z = 0.6f64;
        let terms = [
            z.exp(),
            z.exp_m1(),
            z.ln(),
            z.ln_1p(),
            z.log10(),
            z.log2(),
            z.sqrt(),
            z.recip(),
            z,
            z.sin(),
            z.cos(),
            z.tan(),
            z.atan(),
            z.sinh(),
            z.cosh(),
            z.tanh(),
            1.0 / (1.0 + (-z).exp()),
            1.5f64.ln(),
            z.exp().ln_1p(),
            (z.exp() + 1f64.exp() + 2f64.exp()).ln(),
            z,
            z,
            z.powi(5),
            z.powf(z),
            0.0,
            1.0,
            PI.sqrt().ln(),
            0.8427007929497149, // erf(1), from mpmath
        ];
        let expected: f64 = terms.iter().zip(1..).map(|(term, k)| f64::from(k) * term).sum();
        assert_gives(at(model, &[2.0]), expected + PI, &[]);
    }

    #[test]
    fn names_for_values_functions_and_distributions() {
        let x = [1.0, 3.0];
        let model = model! {
            /// A value does not hide the function of the same name.
            param mean,;
            let x = x - mean(x);
            let twice = |f, z| f(f(z));
            let shift = |z| { let step = 2 * x; z + step };
            let x = 100;
            let d = Normal(twice(shift, mean), 1);
            0 ~ d;
            data x;
        };
        assert_gives(at(model, &[1.0]), -TAU.ln() - (9.0 + 25.0) / 2.0, &[-2.0]);
    }

    #[test]
    fn reductions() -> Result<()> {
        let y = [1e9 + 1.0, 1e9 + 2.0, 1e9 + 6.0];
        let fit = model! {
            data y, site: factor = ["a", "a", "b"];
            param u[site];
            y - 1e9 ~ Normal(u[site], 1) weight 2;
            report spread = sd(y), rows = count(site), width = max(y) - min(y), total = sum(y > 1e9 + 1);
            report centre = mean(u), fitted = mean(u[site]), top = max(u), gap = u["b"] - u["a"];
        }?
        .fit()?;
        let names = ["spread", "rows", "width", "total", "centre", "fitted", "top", "gap"];
        for (name, expected) in
            names.into_iter().zip([7f64.sqrt(), 3.0, 5.0, 2.0, 3.75, 3.0, 6.0, 4.5])
        {
            assert_relative(fit[name], expected, 1e-8);
        }
        assert_relative(fit.se("gap")?, 0.75f64.sqrt(), 1e-8);
        Ok(())
    }

    #[test]
    fn a_sum_over_rows_in_a_term_of_ones_own() {
        let x = [0.0, 1.0, 2.0];
        let model = model! { data x; param b; loglik += 2 * b; loglik -= ln(sum(exp(b * x))); };
        assert_gives(at(model, &[2f64.ln()]), (4.0f64 / 7.0).ln(), &[2.0 - 10.0 / 7.0]);
    }

    #[test]
    fn links_are_exact_far_out() {
        let y = [0, 1];
        for eta in [700.0, -700.0f64] {
            let logit = model! { data y; param eta; y ~ Bernoulli(logistic(eta)); };
            assert_gives(at(logit, &[eta]), -700.0, &[-eta.signum()]);
            // ln Φ(−x) = −x²/2 − ln(x √(2π)) − 1/x² + O(x⁻⁴)
            let probit = model! { data y; param eta; y ~ Bernoulli(cdf(Normal(0, 1), eta)); };
            let tail = -eta * eta / 2.0 - (700.0 * TAU.sqrt()).ln() - eta.powi(-2);
            assert_gives(at(probit, &[eta]), tail, &[-eta - 1.0 / eta + 2.0 / eta.powi(3)]);
            let counts = model! { data y; param eta; y ~ Poisson(exp(eta)); };
            assert_gives(at(counts, &[eta]), eta - 2.0 * eta.exp(), &[1.0 - 2.0 * eta.exp()]);
        }
    }

    #[test]
    fn a_branch_not_taken_leaks_nothing() {
        let x = [-1.0, 0.0, 4.0];
        let model = model! {
            data x;
            param a;
            loglik += if x > 0 { ln(a * x) } else if x < 0 { sqrt(-a * x) } else { a };
            if x != 0 { loglik += a / x; }
        };
        assert_gives(at(model, &[4.0]), 16f64.ln() + 2.0 + 4.0 - 3.0, &[0.25 + 0.25 + 1.0 - 0.75]);
    }

    #[test]
    fn a_power_has_its_slopes_at_dose_zero() {
        let dose = [0.0, 8.0];
        let hill = || model! { data dose; param ed50 > 0, h > 0; loglik += pow(dose / ed50, h); };
        assert_gives(at(hill(), &[2.0, 0.5]), 2.0, &[-0.5, 2.0 * 4f64.ln()]);
        let hessian = hill().unwrap().hessian(&[2.0, 0.5]).unwrap();
        assert_relative(hessian[(1, 1)], -2.0 * 4f64.ln().powi(2), 1e-12);
    }

    #[test]
    fn a_macro_can_assemble_a_model() {
        macro_rules! regression {
            ($y:ident, $kind:ty, $scale:expr, $range:expr, $family:path, $mean:expr, $($extra:stmt);*) => {
                model! {
                    data $y, k: $kind = 2;
                    param a in $range, $scale;
                    $($extra;)*
                    $y ~ $family(k * $mean, sigma);
                }
            };
        }
        let y = [10.0];
        let model = regression!(y, scalar, sigma > 0, -5..5, Normal, a + b, let b = 3; loglik += a);
        assert_gives(at(model, &[1.0, 1.0]), -TAU.ln() / 2.0 - 2.0 + 1.0, &[5.0, 3.0]);
    }
}

mod statements {
    use super::*;

    #[test]
    fn each_row_takes_one_branch() {
        let (t, status) = ([1.0, 2.0, 3.0], [0, 1, 2]);
        let model = model! {
            data t, status;
            param rate > 0;
            let d = Exponential(rate);
            if status == 0 { t.. ~ d; } else if status == 1 { t ~ d; } else { ..t ~ d; }
        };
        let expected = -0.5 + (0.5f64.ln() - 1.0) + (1.0 - (-1.5f64).exp()).ln();
        assert_gives(at(model, &[0.5]), expected, &[-1.0 + 3.0 / 1.5f64.exp_m1()]);
    }

    #[test]
    fn a_prior_covers_the_free_elements() {
        let model = model! {
            data site: factor = ["a", "b", "c"];
            param u[site] baseline;
            loglik += u[site];
            u ~ Normal(1, 1);
            logprior += -sum(u * u);
        };
        assert_gives(at(model, &[2.0, 3.0]), 5.0 - TAU.ln() - 2.5 - 13.0, &[-4.0, -7.0]);
    }

    #[test]
    fn an_integer_can_decide_a_branch() -> Result<()> {
        let (year, y) = (1..=6, [9, 11, 10, 10, 2, 2]);
        let fit = model! {
            data year, y;
            param early > 0, late > 0, change: int in min(year) + 1..=max(year);
            if year < change { y ~ Poisson(early); } else { y ~ Poisson(late); }
        }?
        .fit()?;
        assert_eq!(fit["change"], 5.0);
        assert_relative(fit["early"] / fit["late"], 5.0, 1e-7);
        Ok(())
    }

    #[test]
    fn equations_can_switch_as_a_whole() {
        let model = model! {
            data stop: scalar = 2, time = [3.0];
            param k > 0;
            ode {
                c(0) = 1;
                if t - stop < 0 { dc/dt = -k * c; } else { dc/dt = k; }
            }
            loglik += c(time);
        };
        let (value, gradient) = at(model, &[0.5]);
        assert_relative(value, (-1f64).exp() + 0.5, 1e-7);
        assert_relative(gradient[0], 1.0 - 2.0 * (-1f64).exp(), 1e-7);
    }
}
