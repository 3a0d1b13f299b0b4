fn main() {
    let _ = wilks::model! {
        data x, y;
        param mu, sigma > 0;
        (y..y + 1) - (..x) ~ LogNormal(mu, sigma);
    };
}
