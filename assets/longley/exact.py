"""Least squares in exact rational arithmetic, by Cramer's rule: python3 exact.py longley.csv"""
import sys
from fractions import Fraction


def determinant(m):
    if len(m) == 1:
        return m[0][0]
    return sum((-1) ** j * x * determinant([row[:j] + row[j + 1:] for row in m[1:]]) for j, x in enumerate(m[0]))


y, *predictors = zip(*([Fraction(x) for x in line.split(",")] for line in open(sys.argv[1]).read().split()[1:]))
columns = [[1] * len(y), *predictors]
gram = [[sum(a * b for a, b in zip(u, v)) for v in columns] for u in columns]
moments = [sum(a * b for a, b in zip(u, y)) for u in columns]
whole = determinant(gram)
for i in range(len(columns)):
    print(f"B{i} = {float(determinant([row[:i] + [m] + row[i + 1:] for row, m in zip(gram, moments)]) / whole):.15g}")
