# 64-bit integers in base R. Each is kept as the double with the same bits, and computed with as two 32-bit words.

word <- 2^32

int32_bytes <- function(values) writeBin(as.integer(values), raw(), 4L, "little")
int32_from_bytes <- function(bytes, count = length(bytes) %/% 4L) readBin(bytes, "integer", count, endian = "little")
double_bytes <- function(values) writeBin(as.double(values), raw(), 8L, "little")
double_from_bytes <- function(bytes, count = length(bytes) %/% 8L) readBin(bytes, "double", count, endian = "little")

# Makes the exact sum of two whole doubles. The second must be small.
int64_of <- function(values, added = 0) {
  high <- floor(values / word)
  low <- values - high * word + added
  words <- rbind(low %% word, high + low %/% word)
  words <- words - word * (words >= word / 2)
  # The least 32-bit integer has the bits of R's NA.
  words[words == -word / 2] <- NA
  double_from_bytes(int32_bytes(words))
}

# Returns two doubles for each integer, `high` and `low`, whose exact sum it is.
int64_parts <- function(bits) {
  words <- matrix(as.double(int32_from_bytes(double_bytes(bits))), 2L)
  words[is.na(words)] <- -word / 2
  list(high = words[2L, ] * word, low = words[1L, ] %% word)
}

# The result is exact below 2^53.
int64_value <- function(bits) {
  parts <- int64_parts(bits)
  parts$high + parts$low
}

int64_bytes <- function(values) double_bytes(int64_of(as.double(values)))
