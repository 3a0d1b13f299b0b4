//! Linear and generalised linear models.

use wilks::{Result, model};

use crate::case::{Case, assert_digits};

#[test]
#[ignore = "needs ../shared"]
fn cars() -> Result<()> {
    let case = Case::read("cars")?;
    let model = model! {
        data speed, dist from case.table;
        param b0, b_speed, sigma > 0;
        dist ~ Normal(b0 + b_speed * speed, sigma);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn mtcars() -> Result<()> {
    let case = Case::read("mtcars")?;
    let model = model! {
        data mpg from case.table;
        data x: matrix = case.table.matrix(&["wt", "hp", "qsec", "am"])?;
        param b0, b[x], sigma > 0;
        mpg ~ Normal(b0 + dot(x, b), sigma);
    }?;
    let fit = case.check(&model)?;
    let null = [("b[qsec]", 0.0), ("b[am]", 0.0)];
    for (name, test) in [
        ("wald", fit.wald_test(&null)?),
        ("lr", fit.lr_test(&null)?),
        ("score_expected", fit.score_test(&null)?),
        ("f", fit.f_test(&null)?),
    ] {
        assert_digits(name, test.statistic, &case.expected["test"][name]["statistic"]);
        assert_digits(name, test.p_value, &case.expected["test"][name]["p"]);
    }
    Ok(())
}

#[test]
#[ignore = "needs ../shared"]
fn birthwt() -> Result<()> {
    let case = Case::read("birthwt")?;
    let model = model! {
        data low, race: factor, smoke from case.table;
        data x: matrix = case.table.matrix(&["age", "lwt", "ptl", "ht", "ui"])?;
        param b0, b[x], b_race[race] baseline, b_smoke;
        low ~ Bernoulli(logistic(b0 + dot(x, b) + b_race[race] + b_smoke * smoke));
        b ~ Normal(0, 1);
        b_race ~ Normal(0, 1);
        b_smoke ~ Normal(0, 1);
        report odds_ratio_smoke = exp(b_smoke);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn cholera_antibody() -> Result<()> {
    let case = Case::read("cholera_antibody")?;
    let model = model! {
        data diarrhea, low_antibody from case.table;
        param b0, b_low_antibody;
        diarrhea ~ Binomial(1, logistic(b0 + b_low_antibody * low_antibody));
        b_low_antibody ~ Normal(0, 1);
        report odds_ratio = exp(b_low_antibody);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn insurance() -> Result<()> {
    let case = Case::read("insurance")?;
    let model = model! {
        data claims, holders, district: factor, group: factor, age: factor from case.table;
        param b0, b_district[district] baseline, b_group[group] baseline, b_age[age] baseline;
        claims ~ Poisson(holders * exp(b0 + b_district[district] + b_group[group] + b_age[age]));
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn quine() -> Result<()> {
    let case = Case::read("quine")?;
    let model = model! {
        data days, eth: factor, sex: factor, age: factor, lrn: factor from case.table;
        param b0, b_eth[eth] baseline, b_sex[sex] baseline, b_age[age] baseline;
        param b_lrn[lrn] baseline, phi > 0;
        days ~ NegativeBinomial(exp(b0 + b_eth[eth] + b_sex[sex] + b_age[age] + b_lrn[lrn]), phi);
    }?;
    case.check(&model).map(drop)
}
