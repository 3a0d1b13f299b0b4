fn main() {
    let _ = wilks::model! {
        data x, y;
        param k > 0;
        ode {
            di/dt = -k * i;
        }
        y ~ Poisson(i(x));
    };
}
