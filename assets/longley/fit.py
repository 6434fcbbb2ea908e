"""Least squares on the Longley data: python3 fit.py qr|normal32|cholesky32|cholesky64 longley.csv"""
import csv
import math
import struct
import sys


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def back_substitute(rows, fl):
    n = len(rows[0]) - 1
    b = [0] * n
    for i in reversed(range(n)):
        rest = rows[i][n]
        for j in range(i + 1, n):
            rest = fl(rest - fl(rows[i][j] * b[j]))
        b[i] = fl(rest / rows[i][i])
    return b


def householder(rows):
    rows = [list(r) for r in rows]
    for k in range(len(rows[0]) - 1):
        v = [r[k] for r in rows[k:]]
        v[0] += math.copysign(math.sqrt(math.fsum(x * x for x in v)), v[0])
        scale = 2 / math.fsum(x * x for x in v)
        for j in range(k, len(rows[0])):
            s = scale * math.fsum(x * r[j] for x, r in zip(v, rows[k:]))
            for x, r in zip(v, rows[k:]):
                r[j] -= s * x
    return back_substitute(rows, float)


def cross_products(rows, fl):
    n = len(rows[0]) - 1
    gram = [[0] * (n + 1) for _ in range(n)]
    for r in rows:
        for i in range(n):
            for j in range(n + 1):
                gram[i][j] = fl(gram[i][j] + fl(fl(r[i]) * fl(r[j])))
    return gram


def eliminate(gram, fl):
    for k, pivot in enumerate(gram):
        for row in gram[k + 1:]:
            factor = fl(row[k] / pivot[k])
            row[:] = [fl(a - fl(factor * p)) for a, p in zip(row, pivot)]
    return back_substitute(gram, fl)


def cholesky(gram, fl):
    """Returns the coefficients and the diagonal of the inverse of X'X."""
    n = len(gram)
    upper = [row + [float(i == j) for j in range(n)] for i, row in enumerate(gram)]
    for k, pivot in enumerate(upper):
        if pivot[k] <= 0:
            sys.exit(f"error: pivot {k} is {pivot[k]:.6g}: X'X is not positive definite at this precision")
        root = fl(math.sqrt(pivot[k]))
        pivot[:] = [fl(p / root) for p in pivot]
        for i in range(k + 1, n):
            upper[i] = [fl(a - fl(pivot[i] * p)) for a, p in zip(upper[i], pivot)]
    return back_substitute([row[:n + 1] for row in upper], fl), [sum(row[n + 1 + j] ** 2 for row in upper) for j in range(n)]


def main(method, path):
    with open(path, newline="") as f:
        table = [[float(x) for x in row] for row in list(csv.reader(f))[1:]]
    rows = [[1.0, *r[1:], r[0]] for r in table]
    print(f"method {method}: {len(rows)} rows, {len(rows[0]) - 1} terms")
    fl, variances = single if method.endswith("32") else float, []
    if method == "qr":
        b = householder(rows)
    elif method == "normal32":
        b = eliminate(cross_products(rows, fl), fl)
    else:
        b, variances = cholesky(cross_products(rows, fl), fl)
    for i, value in enumerate(b):
        print(f"B{i} = {value:.15g}")
    residuals = [r[-1] - sum(x * c for x, c in zip(r, b)) for r in rows]
    squares, mean = sum(e * e for e in residuals), sum(r[-1] for r in rows) / len(rows)
    print(f"R2 = {1 - squares / sum((r[-1] - mean) ** 2 for r in rows):.15g}")
    for i, variance in enumerate(variances):
        print(f"SE{i} = {math.sqrt(variance * squares / (len(rows) - len(b))):.15g}")
    for r, e in zip(rows, residuals):
        print(f"residual {int(r[-2])} {e:.6f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
