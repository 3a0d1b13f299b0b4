fn main() {
    let _ = wilks::model! {
        data y, site: factor;
        param u[site];
        y ~ Normal(u, 1);
    };
}
