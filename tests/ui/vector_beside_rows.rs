fn main() {
    let _ = wilks::model! {
        data y, site: factor;
        param u[site];
        y ~ Normal(u[site], 1);
        report residual = y - u;
    };
}
