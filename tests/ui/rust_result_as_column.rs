fn main() {
    let _ = wilks::model! {
        data y = wilks::Table::new().column("y");
        param mu;
        y ~ Normal(mu, 1);
    };
}
