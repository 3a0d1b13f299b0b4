fn main() {
    let _ = wilks::model! {
        data y, site: factor, arm: factor;
        param rate[site, arm] > 0;
        y ~ Poisson(1);
    };
}
