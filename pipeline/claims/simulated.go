package claims

// ByTheRule names the setting that keeps the verdict which simulated data would
// have got, were they real. A power analysis counts it.
const ByTheRule = "verdict if real"
