fn main() {
    let _ = wilks::model! {
        data x, y;
        param k > 0;
        ode {
            i(0) = 1;
            s(0) = 9 - i(0);
            di/dt = k * s;
            ds/dt = -k * s;
        }
        y ~ Poisson(i(x));
    };
}
