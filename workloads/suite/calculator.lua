-- lua5.4 calculator.lua SIZE: prints, parses and evaluates SIZE random expressions, then sorts them.
local size = assert(math.tointeger(tonumber(arg[1])), "usage: calculator.lua SIZE")

local state = 1
local function draw(bound)
  state = (state * 1103515245 + 12345) % 2147483648
  return (state >> 8) % bound + 1
end

local symbols = {"+", "-", "*", "%"}
local operations = {
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b % 65521 end,
  ["%"] = function(a, b) return a % (math.abs(b) + 1) end,
}

local function generate(depth)
  if depth == 0 or draw(5) == 1 then return tostring(draw(999)) end
  return string.format("(%s %s %s)", generate(depth - 1), symbols[draw(4)], generate(depth - 1))
end

local function parse(text, at)
  local digits, after = text:match("^(%d+)()", at)
  if digits then return {value = tonumber(digits)}, after end
  local left, middle = parse(text, at + 1)
  local right, close = parse(text, middle + 3)
  return {symbol = text:sub(middle + 1, middle + 1), left, right}, close + 1
end

local function evaluate(node)
  return node.value or operations[node.symbol](evaluate(node[1]), evaluate(node[2]))
end

local results = {}
for i = 1, size do
  local text = generate(5)
  results[i] = {text = text, value = evaluate((parse(text, 1)))}
end
table.sort(results, function(a, b) return a.value < b.value end)
print(results[1].value, results[(size + 1) // 2].value, results[size].value)
