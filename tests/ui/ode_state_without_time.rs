fn main() {
    let _ = wilks::model! {
        data x, y;
        param k > 0;
        ode {
            i(0) = 1;
            di/dt = -k * i;
        }
        y ~ Poisson(i);
    };
}
