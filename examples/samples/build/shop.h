#pragma once

int count_orders();
int count_stock();
unsigned price_in_cents();
