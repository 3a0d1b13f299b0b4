//! Influenza in a boarding school: R0 and the incubation period from an SEIR model, and a forecast
//! made while the outbreak was still growing.
//!
//! The counts are of boys in bed, out of 763, from 22 January 1978. They are from the British
//! Medical Journal (1978, 1:587), as de Vries and others read them from its figure for A Course in
//! Mathematical Biology (2006).

use wilks::{Model, Result, model};

const IN_BED: [u32; 14] = [3, 8, 26, 76, 225, 298, 258, 233, 189, 128, 68, 29, 14, 4];

/// The model of the first few days' counts. `fit` uses its priors, and `mle` leaves them out.
fn outbreak(in_bed: &[u32]) -> Result<Model<'_>> {
    let day: Vec<usize> = (1..=in_bed.len()).collect();
    model! {
        data day = day, in_bed, ahead = [7, 8, 9, 10];
        param beta > 0, sigma > 0, gamma > 0;
        ode {
            s(0) = 762;  e(0) = 0;  i(0) = 1;
            let infection = beta * s * i / 763;
            ds/dt = -infection;
            de/dt = infection - sigma * e;
            di/dt = sigma * e - gamma * i;
        }
        in_bed ~ Poisson(i(day));
        sigma ~ LogNormal(0, 0.3);          // influenza incubates for about a day
        gamma ~ LogNormal(ln(0.5), 0.3);    // and keeps a boy in bed for about two
        report r0 = beta / gamma;
        report incubation = 1 / sigma;
        report forecast = i(ahead);
    }
}

fn main() -> Result<()> {
    let fit = outbreak(&IN_BED)?.mle()?;
    println!("{fit}");
    for name in ["r0", "incubation"] {
        println!("{name} is {:.2}, in {:.2}", fit[name], fit.interval(name, 0.95)?);
    }

    // Growth alone cannot tell fast spread with slow incubation from the reverse.
    let early = outbreak(&IN_BED[..5])?;
    match early.mle().and_then(|fit| fit.interval("r0", 0.95)) {
        Ok(interval) => println!("\nAfter five days the counts alone put r0 in {interval:.2}"),
        Err(error) => println!("\nAfter five days the counts alone are not enough: {error}"),
    }
    let early = early.fit()?;
    println!("With the priors r0 is {:.2}, in {:.2}", early["r0"], early.interval("r0", 0.95)?);
    for (row, seen) in IN_BED[6..10].iter().enumerate() {
        let name = format!("forecast[{row}]");
        let (expected, interval) = (early[&*name], early.interval(&name, 0.95)?);
        println!("day {:2}: {expected:.0} expected, in {interval:.0}; {seen} seen", row + 7);
    }

    fit.plot()?.save_svg("seir.svg")?;
    println!("\nThe fitted curve is in seir.svg");
    Ok(())
}

/// The values are those of R's bbmle, with deSolve's `lsoda` at a tolerance of 1e-11.
#[test]
fn the_fit_agrees_with_bbmle() -> Result<()> {
    let fit = outbreak(&IN_BED)?.mle()?;
    assert!((fit.log_likelihood() + 61.769_265_895).abs() < 1e-6);
    for (name, estimate, se, lower, upper) in [
        ("beta", 3.825_033_625, 0.458_709_45, 2.720_670_53, 4.684_741_31),
        ("sigma", 1.149_584_45, 0.215_271_93, 0.861_033_92, 2.222_48),
        ("gamma", 0.492_334_412, 0.012_500_875, 0.468_560_753, 0.517_606_365),
        ("r0", 7.769_177_88, 0.914_526_02, 5.571_005_38, 9.498_228_54),
    ] {
        let interval = fit.interval(name, 0.95)?;
        assert!((fit[name] - estimate).abs() < 1e-4 * se, "{name} is {}", fit[name]);
        for (found, expected) in
            [(fit.se(name)?, se), (interval.lower, lower), (interval.upper, upper)]
        {
            assert!((found / expected - 1.0).abs() < 1e-4, "{name}: {found} for {expected}");
        }
    }
    Ok(())
}
