# Usage: bootstrap.R ok|leak FITS. With leak, `kept` has every fourth model.
arguments <- commandArgs(TRUE)
data <- data.frame(x = rnorm(2000), z = rnorm(2000))
data$y <- data$x + rnorm(2000)

kept <- list()
for (i in seq_len(as.integer(arguments[2]))) {
    fit <- lm(y ~ x + z, data[sample(2000, replace = TRUE), ])
    if (arguments[1] == "leak" && i %% 4 == 0) kept[[length(kept) + 1]] <- fit
}
