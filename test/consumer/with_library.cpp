float rectify(float value);

int main() { return rectify(-2) == 0 && rectify(3) == 3 ? 0 : 1; }
