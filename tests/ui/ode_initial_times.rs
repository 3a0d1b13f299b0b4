fn main() {
    let _ = wilks::model! {
        data x, y;
        param k > 0;
        ode {
            i(0) = 1;
            r(1) = 0;
            di/dt = -k * i;
            dr/dt = k * i;
        }
        y ~ Poisson(i(x));
    };
}
