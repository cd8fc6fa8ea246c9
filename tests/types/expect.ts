type IsIdentical<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type IsMutuallyAssignable<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;

/** If the types differ, an assertion requires an argument and so fails to compile. */
export interface Expectation<Actual> {
  is<Expected>(...mismatch: IsIdentical<Actual, Expected> extends true ? [] : [Actual]): void;
  /** For intersections and recursive types, which can be mutually assignable without being identical. */
  isEquivalentTo<Expected>(
    ...mismatch: IsMutuallyAssignable<Actual, Expected> extends true ? [] : [Actual]
  ): void;
}

export declare function expectType<Actual>(): Expectation<Actual>;
