//! Fits of differential equations from automatic starts, against fits from the true values.

use rand::{Rng, SeedableRng};
use rand_distr::{Distribution, Gamma, Poisson, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use wilks::{Model, Options, Result, model};

/// The states at times 0, `gap`, .., by the classical Runge-Kutta method.
fn path<const N: usize>(
    mut y: [f64; N],
    gap: f64,
    gaps: usize,
    rate: impl Fn([f64; N]) -> [f64; N],
) -> Vec<[f64; N]> {
    let (mut path, h) = (vec![y], gap / 16.0);
    let ahead = |y: [f64; N], by: f64, k: [f64; N]| std::array::from_fn(|at| y[at] + by * k[at]);
    for _ in 0..gaps {
        for _ in 0..16 {
            let k1 = rate(y);
            let k2 = rate(ahead(y, h / 2.0, k1));
            let k3 = rate(ahead(y, h / 2.0, k2));
            let k4 = rate(ahead(y, h, k3));
            y = ahead(
                y,
                h / 6.0,
                std::array::from_fn(|at| k1[at] + 2.0 * (k2[at] + k3[at]) + k4[at]),
            );
        }
        path.push(y);
    }
    path
}

fn poisson(random: &mut Random, mean: f64) -> f64 {
    Poisson::new(mean).map_or(0.0, |counts| counts.sample(random))
}

fn log_uniform(random: &mut Random, lo: f64, hi: f64) -> f64 {
    random.random_range(lo.ln()..hi.ln()).exp()
}

/// How many of `cases` seeded models, each with its true values, reach from automatic starts the
/// optimum that those values lead to. A case where they lead to none is drawn again.
fn successes(
    cases: usize,
    draw: impl Fn(&mut Random) -> Result<(Model<'static>, Vec<f64>)>,
) -> Result<usize> {
    let (mut tried, mut reached) = (0, 0);
    for seed in 0..2 * cases as u64 {
        let (model, truth) = draw(&mut Random::seed_from_u64(seed))?;
        let mut informed = model.clone();
        for (name, &value) in model.names().into_iter().zip(&truth) {
            informed = informed.start(name, value)?;
        }
        let Ok(best) = informed
            .fit_with(&Options::new().starts(1))
            .inspect_err(|error| println!("seed {seed} has no optimum: {error}"))
        else {
            continue;
        };
        match model.fit().map(|fit| fit.log_posterior() - best.log_posterior()) {
            Ok(gain) if gain > -1e-4 => reached += 1,
            outcome => println!("seed {seed}, {truth:?}: {outcome:?}"),
        }
        tried += 1;
        if tried == cases {
            break;
        }
    }
    Ok(reached)
}

/// An SEIR outbreak with R0 from 1.3 to 8, in a population of 1e3 to 1e7.
struct Outbreak {
    n: f64,
    beta: f64,
    sigma: f64,
    gamma: f64,
    i0: f64,
    /// From day 1 until some while after the peak.
    day: Vec<usize>,
    onsets: Vec<f64>,
    infectious: Vec<f64>,
}

impl Outbreak {
    fn new(random: &mut Random) -> Self {
        let (n, r0) = (log_uniform(random, 1e3, 1e7), log_uniform(random, 1.3, 8.0));
        let (sigma, gamma) = (log_uniform(random, 0.1, 0.7), log_uniform(random, 0.1, 0.7));
        let (beta, i0) = (r0 * gamma, log_uniform(random, 1.0, 20.0));
        let path = path([n - i0, 0.0, i0, 0.0], 1.0, 2500, |[s, e, i, _]| {
            let infection = beta * s * i / n;
            [-infection, infection - sigma * e, sigma * e - gamma * i, sigma * e]
        });
        let peak = (0..1200).max_by(|&a, &b| path[a][1].total_cmp(&path[b][1])).unwrap_or(0);
        let day: Vec<usize> =
            (1..=10 + (peak as f64 * random.random_range(1.3..2.0)) as usize).collect();
        let onsets = day.iter().map(|&day| path[day][3] - path[day - 1][3]).collect();
        let infectious = day.iter().map(|&day| path[day][2]).collect();
        Self { n, beta, sigma, gamma, i0, day, onsets, infectious }
    }
}

#[test]
fn outbreaks_seen_as_daily_onsets() -> Result<()> {
    let reached = successes(100, |random| {
        let Outbreak { n, beta, sigma, gamma, i0, day, onsets, .. } = Outbreak::new(random);
        let cases: Vec<f64> = onsets.iter().map(|&mean| poisson(random, mean)).collect();
        let model = model! {
            data day = day, cases = cases, n: scalar, sigma: scalar;
            param beta > 0, gamma > 0, i0 > 0;
            ode {
                s(0) = n - i0;  e(0) = 0;  i(0) = i0;  onsets(0) = 0;
                let infection = beta * s * i / n;
                ds/dt = -infection;
                de/dt = infection - sigma * e;
                di/dt = sigma * e - gamma * i;
                donsets/dt = sigma * e;
            }
            cases ~ Poisson(onsets(day) - onsets(day - 1));
        }?;
        Ok((model, vec![beta, gamma, i0]))
    })?;
    assert!(reached == 100, "{reached} of 100");
    Ok(())
}

#[test]
fn outbreaks_seen_as_prevalence_with_mass_action_in_hours() -> Result<()> {
    let reached = successes(100, |random| {
        let Outbreak { n, beta, sigma, gamma, i0, day, infectious, .. } = Outbreak::new(random);
        let ill: Vec<f64> = infectious.iter().map(|&mean| poisson(random, mean)).collect();
        let model = model! {
            data day = day, ill = ill, n: scalar, i0: scalar;
            param beta > 0, sigma > 0, gamma > 0;
            ode {
                s(0) = n - i0;  e(0) = 0;  i(0) = i0;
                ds/dt = -beta * s * i;
                de/dt = beta * s * i - sigma * e;
                di/dt = sigma * e - gamma * i;
            }
            ill ~ Poisson(i(24 * day));
        }?;
        Ok((model, vec![beta / n / 24.0, sigma / 24.0, gamma / 24.0]))
    })?;
    assert!(reached == 100, "{reached} of 100");
    Ok(())
}

#[test]
fn outbreaks_in_proportions_partly_reported_and_overdispersed() -> Result<()> {
    let reached = successes(50, |random| {
        let Outbreak { n, beta, sigma, gamma, i0, day, onsets, .. } = Outbreak::new(random);
        let (rho, phi) = (random.random_range(0.1..0.8), log_uniform(random, 3.0, 30.0));
        let spread = Gamma::new(phi, rho / phi).expect("both are positive");
        let mut count = |mean: &f64| {
            let mean = mean * spread.sample(random);
            poisson(random, mean)
        };
        let model = model! {
            data day = day, cases = onsets.iter().map(&mut count).collect::<Vec<_>>();
            data n: scalar, sigma: scalar, gamma: scalar;
            param r0 > 0, seed in 0..1, rho in 0..1, phi > 0;
            ode {
                s(0) = 1 - seed;  e(0) = 0;  i(0) = seed;  c(0) = 0;
                ds/dt = -r0 * gamma * s * i;
                de/dt = r0 * gamma * s * i - sigma * e;
                di/dt = sigma * e - gamma * i;
                dc/dt = sigma * e;
            }
            cases ~ NegativeBinomial(rho * n * (c(day) - c(day - 1)), phi);
        }?;
        Ok((model, vec![beta / gamma, i0 / n, rho, phi]))
    })?;
    assert!(reached >= 49, "{reached} of 50");
    Ok(())
}

#[test]
fn a_drug_with_saturable_elimination() -> Result<()> {
    let reached = successes(50, |random| {
        let (dose, volume) = (log_uniform(random, 0.1, 1e3), log_uniform(random, 0.01, 100.0));
        let (ka, km) =
            (log_uniform(random, 0.5, 3.0), dose / volume * log_uniform(random, 0.1, 0.5));
        let vmax = dose * log_uniform(random, 0.06, 0.12);
        let path = path([dose, 0.0], 0.25, 96, |[gut, body]| {
            [-ka * gut, ka * gut - vmax * body / (km * volume + body)]
        });
        let quarters = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 40, 48, 60, 72, 84, 96];
        let level = quarters.map(|at| {
            path[at][1] / volume * (0.05 * random.sample::<f64, _>(StandardNormal)).exp()
        });
        let model = model! {
            data quarters = quarters, level = level, dose: scalar;
            param log_ka, vmax > 0, km > 0, volume > 0, sigma > 0;
            ode {
                gut(0) = dose;  body(0) = 0;
                dgut/dt = -exp(log_ka) * gut;
                dbody/dt = exp(log_ka) * gut - vmax * body / volume / (km + body / volume);
            }
            level ~ LogNormal(ln(body(quarters / 4) / volume), sigma);
        }?;
        Ok((model, vec![ka.ln(), vmax, km, volume, 0.05]))
    })?;
    assert!(reached >= 49, "{reached} of 50");
    Ok(())
}

#[test]
fn predators_and_prey_over_a_few_cycles() -> Result<()> {
    let reached = successes(20, |random| {
        let [a, c] = [(); 2].map(|()| log_uniform(random, 0.4, 1.2));
        let (b, d) = (a / log_uniform(random, 10.0, 40.0), c / log_uniform(random, 25.0, 60.0));
        let path = path([30.0, 4.0], 1.0, 20, |[u, v]| [(a - b * v) * u, (d * u - c) * v]);
        let [hares, lynx] = [0, 1].map(|at| -> Vec<f64> {
            path.iter()
                .map(|y| y[at] * (0.2 * random.sample::<f64, _>(StandardNormal)).exp())
                .collect()
        });
        let model = model! {
            data year = (0..=20).collect::<Vec<u32>>(), hares = hares, lynx = lynx;
            param a > 0, b > 0, c > 0, d > 0, u0 > 0, v0 > 0, sigma > 0;
            ode { u(0) = u0; v(0) = v0; du/dt = (a - b * v) * u; dv/dt = (d * u - c) * v; }
            hares ~ LogNormal(ln(u(year)), sigma);
            lynx ~ LogNormal(ln(v(year)), sigma);
        }?;
        Ok((model, vec![a, b, c, d, 30.0, 4.0, 0.2]))
    })?;
    assert!(reached >= 19, "{reached} of 20");
    Ok(())
}

/// The daily contacts of each of five age groups with each other, as the model below has them.
const CONTACTS: [[f64; 5]; 5] = [
    [7.0, 2.0, 3.0, 1.5, 0.5],
    [2.0, 9.0, 2.5, 2.0, 0.4],
    [3.0, 2.5, 6.0, 3.0, 0.8],
    [1.5, 2.0, 3.0, 4.0, 1.2],
    [0.5, 0.4, 0.8, 1.2, 2.0],
];

#[test]
fn twenty_states_in_five_age_groups() -> Result<()> {
    let reached = successes(1, |random| {
        let (q, sigma, gamma, seed, n) = ([0.03, 0.05, 0.06, 0.07, 0.09], 0.4, 0.3, 5.0, 1e5);
        let initial: [f64; 20] = std::array::from_fn(|at| [n - seed, 0.0, seed, 0.0][at % 4]);
        let path = path(initial, 1.0, 90, |y| {
            std::array::from_fn(|at| {
                let (age, [s, e, i]) = (at / 4, [0, 1, 2].map(|state| y[at / 4 * 4 + state]));
                let force: f64 = (0..5).map(|other| CONTACTS[age][other] * y[4 * other + 2]).sum();
                let infection = q[age] * s * force / n;
                [-infection, infection - sigma * e, sigma * e - gamma * i, sigma * e][at % 4]
            })
        });
        let [y1, y2, y3, y4, y5] = [3, 7, 11, 15, 19].map(|at| -> Vec<f64> {
            path.windows(2).map(|pair| poisson(random, pair[1][at] - pair[0][at])).collect()
        });
        let model = model! {
            data day = (1..=90).collect::<Vec<u32>>(), y1, y2, y3, y4, y5, n: scalar;
            param q1 > 0, q2 > 0, q3 > 0, q4 > 0, q5 > 0, sigma > 0, gamma > 0, seed > 0;
            ode {
                s1(0) = n - seed;  e1(0) = 0;  i1(0) = seed;  c1(0) = 0;
                s2(0) = n - seed;  e2(0) = 0;  i2(0) = seed;  c2(0) = 0;
                s3(0) = n - seed;  e3(0) = 0;  i3(0) = seed;  c3(0) = 0;
                s4(0) = n - seed;  e4(0) = 0;  i4(0) = seed;  c4(0) = 0;
                s5(0) = n - seed;  e5(0) = 0;  i5(0) = seed;  c5(0) = 0;
                let force = |a, b, c, d, e| (a * i1 + b * i2 + c * i3 + d * i4 + e * i5) / n;
                let new1 = q1 * s1 * force(7.0, 2.0, 3.0, 1.5, 0.5);
                let new2 = q2 * s2 * force(2.0, 9.0, 2.5, 2.0, 0.4);
                let new3 = q3 * s3 * force(3.0, 2.5, 6.0, 3.0, 0.8);
                let new4 = q4 * s4 * force(1.5, 2.0, 3.0, 4.0, 1.2);
                let new5 = q5 * s5 * force(0.5, 0.4, 0.8, 1.2, 2.0);
                ds1/dt = -new1;  de1/dt = new1 - sigma * e1;  di1/dt = sigma * e1 - gamma * i1;
                ds2/dt = -new2;  de2/dt = new2 - sigma * e2;  di2/dt = sigma * e2 - gamma * i2;
                ds3/dt = -new3;  de3/dt = new3 - sigma * e3;  di3/dt = sigma * e3 - gamma * i3;
                ds4/dt = -new4;  de4/dt = new4 - sigma * e4;  di4/dt = sigma * e4 - gamma * i4;
                ds5/dt = -new5;  de5/dt = new5 - sigma * e5;  di5/dt = sigma * e5 - gamma * i5;
                dc1/dt = sigma * e1;  dc2/dt = sigma * e2;  dc3/dt = sigma * e3;
                dc4/dt = sigma * e4;  dc5/dt = sigma * e5;
            }
            y1 ~ Poisson(c1(day) - c1(day - 1));
            y2 ~ Poisson(c2(day) - c2(day - 1));
            y3 ~ Poisson(c3(day) - c3(day - 1));
            y4 ~ Poisson(c4(day) - c4(day - 1));
            y5 ~ Poisson(c5(day) - c5(day - 1));
        }?;
        let truth = [&q[..], &[sigma, gamma, seed]].concat();
        let fit = model.fit()?;
        for (name, value) in model.names().into_iter().zip(&truth) {
            assert!((fit[name] - value).abs() < 4.0 * fit.se(name)?, "{fit}");
        }
        Ok((model.into_owned(), truth))
    })?;
    assert_eq!(reached, 1);
    Ok(())
}

/// Stable steps are about 6 / rate long, so the limit on steps alone would end the solves at
/// t = 2.4 and t = 0.12.
#[test]
fn stiffness_is_seen_long_before_the_steps_run_out() -> Result<()> {
    for (rate, soon) in [(5e4, 0.24), (1e6, 0.002)] {
        let model = model! {
            data time = [1.0, 2.0, 3.0], y = [0.7, 0.5, 0.4], rate: scalar;
            param k in 0.1..1;
            ode { x(0) = 1; z(0) = 1; dx/dt = -k * x; dz/dt = rate * (x - z); }
            y ~ Normal(z(time), 0.1);
        }?;
        let error = model.fit().expect_err("every point is stiff").to_string();
        let words = error.split_once("too stiff near t = ").map_or("", |(_, rest)| rest);
        let time = words.split(' ').next().and_then(|time| time.parse::<f64>().ok());
        assert!(time.is_some_and(|time| time < soon), "{error}");
    }
    Ok(())
}
