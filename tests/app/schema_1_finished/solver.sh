echo "took $((80 / $1 + $2)) s, energy 1.5"
