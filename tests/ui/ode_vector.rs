fn main() {
    let _ = wilks::model! {
        data x, y, site: factor;
        param k[site];
        ode {
            i(0) = 1;
            di/dt = -sum(k) * i;
        }
        y ~ Poisson(i(x));
    };
}
