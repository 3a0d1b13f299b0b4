fn main() {
    let _ = wilks::model! {
        data y, site: factor;
        param u[site], tau > 0;
        y ~ Normal(u[site], 1);
        u ~ Normal(0, tau);
    };
}
